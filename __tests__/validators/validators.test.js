import { describe, expect, test } from "vitest";
import { dispatcher, serverProject } from "../zod-servers/support.js";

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
