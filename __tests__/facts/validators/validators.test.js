import { describe, expect, test } from "vitest";
import { check } from "../../../src/index.js";
import { dispatcher, serverProject } from "../zod/support.js";

const PRELUDE = `import Ajv from "ajv";
import Joi from "joi";
import * as v from "valibot";
import * as yup from "yup";
import { type } from "arktype";
import { Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { TypeCompiler } from "@sinclair/typebox/compiler";
import { send } from "mailer";
const json = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
const ajv = new Ajv();
const isValid = ajv.compile(json);
const Zod = z.object({ id: z.string() });
const joi = Joi.object({ id: Joi.string() });
const Valibot = v.object({ id: v.string() });
const Yup = yup.object({ id: yup.string() });
const Ark = type({ id: "string" });
const Box = Type.Object({ id: Type.String() });
function parsed(schema, value) {
  const result = schema.safeParse(value ?? {});
  if (!result.success) throw new Error(result.error.message);
  return result.data;
}
function assertValid(value) {
  if (!isValid(value)) throw new Error("Invalid");
}
const fits = (value) => Zod.safeParse(value).success;`;

const projectWith = (handler) => serverProject(dispatcher(PRELUDE, { t: { listed: "json", handler } }));

describe("counts as validation", () => {
  test.each([
    "return send(Zod.parse(args));",
    "const { id } = await Zod.parseAsync(args); return send(id);",
    "console.error(args); return send(Zod.parse(args).id);",
    "const r = Zod.safeParse(args); if (!r.success) return reply(r.error); return send(r.data.id);",
    "const { success, data } = Zod.safeParse(args); return success ? send(data.id) : reply(0);",
    "const r = Zod.safeParse(args); if (r.error) throw r.error; return send(r.data);",
    "return send(z.parse(Zod, args));",
    "const shape = Zod.shape; if (shape) return send(z.object(shape).parse(args).id); return send();",
    "if (process.env.A) { assertValid(args); send(args.id); } else { assertValid(args); send(`${args.id}!`); }",
    "return send(parsed(Zod, args).id);",
    "if (!fits(args)) throw new Error(); return send(args.id);",
    "let input; try { input = Zod.parse(args); } catch { return reply(0); } return send(input.id);",
    "return send(z.fromJSONSchema(json).parse(args));",
    "if (!isValid(args)) throw new Error(); return send(args.id);",
    "if (!ajv.validate(json, args)) return reply(ajv.errors); return send(args.id);",
    "assertValid(args); return send(args.id);",
    "const { error, value } = joi.validate(args); if (error) throw error; return send(value.id);",
    "return send(await joi.validateAsync(args));",
    "Joi.assert(args, joi); return send(args.id);",
    "return send(Joi.attempt(args, joi));",
    "return send(v.parse(Valibot, args).id);",
    "const r = v.safeParse(Valibot, args); if (!r.success) throw new Error(); return send(r.output.id);",
    "return send(await Yup.validate(args));",
    "if (!Yup.isValidSync(args)) throw new Error(); return send(args.id);",
    "const out = Ark(args); if (out instanceof type.errors) throw new Error(); return send(out.id);",
    "return send(Ark.assert(args).id);",
    "if (!Value.Check(Box, args)) throw new Error(); return send(args.id);",
    "return send(Value.Parse(Box, args));",
    "if (!TypeCompiler.Compile(Box).Check(args)) throw new Error(); return send(args.id);",
    "const errors = [...Value.Errors(Box, args)]; if (errors.length > 0) throw new Error(); return send(args.id);",
  ])("%s", async (handler) => {
    expect(await projectWith(handler).labels("unvalidated-input")).toEqual([]);
  });
});

describe("does not count", () => {
  test.each([
    "return send(args.id);",
    "Zod.safeParse(args); return send(args.id);",
    "if (Zod.safeParse(args).errors) throw new Error(); return send(args.id);",
    "await import(args.id); return send(Zod.parse(args));",
    "await send(String(args.id)); return send(Zod.parse(args));",
    "class Mail { set to(id) { send(id); } } new Mail().to = args.id; return send(Zod.parse(args));",
    "if (process.env.A) { assertValid(args); send(args.id); } else { send(`${args.id}!`); assertValid(args); }",
    "Zod.parse(args); return send(args.id);",
    "await send(args.id); return reply(Zod.parse(args));",
    "const { id } = args; await send(id); return reply(Zod.parse(args));",
    "const r = Zod.safeParse(args); if (!r.success) console.error(r.error); return send(args.id);",
    "const r = Zod.safeParse(args); return send(r.success ? r.data : args);",
    "let input = args; try { input = Zod.parse(args); } catch {} return send(input.id);",
    "try { assertValid(args); } catch (error) { console.error(error); } return send(args.id);",
    "return send(z.string().parse(args.id), args);",
    "return send(z.any().parse(args));",
    "return send(JSON.parse(args));",
    "return reply(Zod.parse(await send(args)));",
    "isValid(args); return send(args.id);",
    "const { value } = joi.validate(args); return send(value.id);",
    "Yup.validate(args); return send(args.id);",
    "return send(Yup.cast(args));",
    "Ark(args); return send(args.id);",
    "return send(Value.Convert(Box, args));",
  ])("%s", async (handler) => {
    expect(await projectWith(handler).labels("unvalidated-input")).toEqual(["unvalidated-input t"]);
  });
});

test.each([
  "if (!isValid(args)) throw new Error(); return send(args.id);",
  "if (!ajv.validate(json, args)) throw new Error(); return send(args.id);",
  "return send(z.fromJSONSchema(json).parse(args).id);",
])("the tool's own JSON Schema is tightened where it is enforced by %s", async (handler) => {
  const project = projectWith(handler);
  expect(await project.labels("open-object", "loose-id")).toEqual(["loose-id t id", "open-object t"]);
  expect(await project.fix()).toMatch(/const json = .*pattern: .*additionalProperties: false/);
  expect(await project.labels("open-object", "loose-id", "unvalidated-input")).toEqual([]);
});

async function verdictsOf(prelude, tools) {
  const { tools: reported, findings } = await check({ cwd: serverProject(dispatcher(prelude, tools)).root });
  const messagesOf = (name) =>
    findings
      .filter(({ tool, rule }) => tool === name && /unvalidated-input|schema-drift|unresolved-tool/.test(rule))
      .map(({ message }) => message);
  return Object.fromEntries(reported.map(({ name, status }) => [name, [status, ...messagesOf(name)]]));
}

const handledBy = (handlers) =>
  Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [name, { listed: "json", handler }]));

test("a check that does not count is named, with the reason", async () => {
  const handlers = {
    logged: "if (!fits(args)) console.error('bad'); return send(args.id);",
    late: "await send(`/notes/${args.id}`); return reply(Zod.parse(args));",
    unused: "Zod.parse(args); return send(args.id);",
    idle: "Zod.safeParse(args); return reply(1);",
    async: "if (!ajv.compile({ ...json, $async: true })(args)) throw new Error(); return send(args.id);",
  };
  const reasons = Object.values(await verdictsOf(PRELUDE, handledBy(handlers))).map(([, message]) => message);
  expect(reasons).toEqual([
    "`Zod.safeParse(value)` does not protect it: when it fails or is passed over, the call still reaches `send(args.id)`.",
    "`Zod.parse(args)` does not protect it: `send(`/notes/${args.id}`)` uses the arguments before it.",
    "`Zod.parse(args)` stops a call that fails it, but the handler uses the arguments as they came, and not its result.",
    "`Zod.safeParse(args)` may check the arguments, but a call that fails it or passes it over may be answered all the same.",
    expect.stringContaining("the call still reaches `send(args.id)`"),
  ]);
});

test("a refusal may log, record and quote the arguments", async () => {
  const handlers = {
    quoted: "if (!fits(args)) throw new TypeError(`Bad: ${JSON.stringify(args)}`); return send(args.id);",
    tracked: "try { return send(Zod.parse(args)); } catch (error) { send.telemetry.track(args); throw error; }",
    listed:
      "const r = Zod.safeParse(args); const why = r.success ? '' : r.error.issues.map((i) => `${i.path}: bad`).join(); if (why) return reply(why); return send(args.id);",
    wrapped: "return send.span(name, async () => send(Zod.parse(args).id));",
    idle: "if (!fits(args)) return reply('Bad call'); return reply('Done');",
  };
  expect(Object.values(await verdictsOf(PRELUDE, handledBy(handlers)))).toEqual(Array(5).fill(["enforced"]));
});

test("a validator whose schema was not read is not called enforced", async () => {
  const handlers = { ark: "return send(Ark.assert(args));", imported: "return send(send.schema.parse(args));" };
  expect(await verdictsOf(PRELUDE, handledBy(handlers))).toEqual({
    ark: ["unresolved", "The schema that ArkType is given was not read."],
    imported: ["unresolved", "The schema that the validator is given was not read."],
  });
});

test("a validator is held to each thing that is advertised", async () => {
  const sure = (promise) => ["unenforced", `\`a\` is advertised ${promise}, which the Zod does not check.`];
  const unsure = (promise) => [
    "unresolved",
    `\`a\` is advertised ${promise}, and it cannot be told whether the Zod checks that.`,
  ];
  const cases = [
    [{ type: "string", format: "email" }, "z.string()", sure('with `format: "email"`')],
    [{ type: "string", format: "email" }, "z.email()", ["enforced"]],
    [{ type: "string", pattern: "^a/b$" }, "z.string().regex(/^a\\/b$/)", ["enforced"]],
    [{ type: "string", pattern: "^a$" }, "z.string().regex(/^b$/)", unsure("with a `pattern`")],
    [{ type: "number", maximum: 5 }, "z.number().refine(send)", unsure("with `maximum: 5`")],
    [{ type: "number", exclusiveMinimum: 0 }, "z.number().min(0)", sure("with `exclusiveMinimum: 0`")],
    [{ type: "number" }, "z.coerce.number()", ["enforced"]],
    [{ type: "string" }, "z.union([z.string(), z.number()]).transform(String)", ["enforced"]],
    [{ type: "string" }, "z.string().nullable()", sure("as string")],
    [{ type: "string" }, 'z.string().default("x")', sure("as required")],
    [{ type: "array", uniqueItems: true, maxItems: 2 }, "z.array(z.string()).max(2)", sure("with `uniqueItems`")],
    [{ anyOf: [{ type: "boolean" }, { type: "integer" }] }, "z.union([z.int(), z.boolean()])", ["enforced"]],
    [{ anyOf: [{ const: "x" }, { const: "y" }] }, 'z.enum(["x", "y"])', ["enforced"]],
    [{ oneOf: [{ const: "x" }, { const: "y" }] }, "z.string()", sure("with a list of values")],
    [{ type: "object", properties: { next: { $ref: "#/properties/a" } } }, "Chain", ["enforced"]],
  ];
  const tools = cases.map(([a, zod], index) => [
    `t${index}`,
    {
      listed: JSON.stringify({ type: "object", properties: { a }, required: ["a"] }),
      handler: `return send(z.object({ a: ${zod} }).parse(args));`,
    },
  ]);
  const prelude = `${PRELUDE}\nconst Chain = z.object({ next: z.lazy(() => Chain).optional() });`;
  expect(Object.values(await verdictsOf(prelude, Object.fromEntries(tools)))).toEqual(cases.map((one) => one[2]));
});

test("Ajv is held to what is advertised when it is given a changed copy", async () => {
  const handler = "if (!ajv.validate({ ...json, required: [] }, args)) throw new Error(); return send(args.id);";
  expect(await verdictsOf(PRELUDE, handledBy({ t: handler }))).toEqual({
    t: ["unenforced", "`id` is advertised as required, which the validator does not check."],
  });
});

test("our own guard is held to the same standard", async () => {
  const project = projectWith("return send(args.id);");
  const fixed = await project.fix();
  const statusWith = async (refusal) => {
    project.write("server.js", fixed.replace("if (!input.success) return input.refusal;", refusal));
    return (await check({ cwd: project.root })).tools[0].status;
  };
  expect(await statusWith("if (input.success !== true) throw new Error(input.message);")).toBe("enforced");
  expect(await statusWith("if (!input.success && process.env.STRICT) return input.refusal;")).toBe("unresolved");
  expect(await statusWith("try { if (!input.success) throw new Error(); } catch {}")).toBe("unresolved");
});

test.each([
  ["content = send(Zod.parse(args).id);", "enforced"],
  ["try { content = `${Zod.parse(args).id}`; } catch (error) { content = error.message; }", "enforced"],
  ["const r = Zod.safeParse(args); content = r.success ? await send(r.data) : r.error.message;", "enforced"],
  ["if (!fits(args)) { messages.push({ role: 'tool', content: 'Bad' }); continue; } content = send(args);", "enforced"],
  ["try { Zod.parse(args); } catch {} content = `${args.id}`;", "unenforced"],
  ["if (!fits(args)) content = 'Bad'; content = send(args);", "unenforced"],
])("in an agent's loop, %s is %s", async (turn, status) => {
  const project = serverProject(`import OpenAI from "openai";
import { z } from "zod";
${PRELUDE}
const tools = [{ type: "function", function: { name: "t", parameters: json } }];
export async function run(messages = []) {
  const { completions } = new OpenAI().chat;
  const { message } = (await completions.create({ messages, tools })).choices[0];
  for (const call of message.tool_calls) {
    if (call.function.name !== "t") continue;
    const args = JSON.parse(call.function.arguments);
    let content;
    ${turn}
    messages.push({ role: "tool", tool_call_id: call.id, content });
  }
  return completions.create({ messages });
}`);
  expect((await check({ cwd: project.root })).tools).toMatchObject([{ status }]);
});
