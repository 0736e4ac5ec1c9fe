import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dataOf } from "../../../src/facts/json-of.js";
import { reflectorOf } from "../../../src/facts/zod/reflection.js";
import { explore } from "../../../src/interpret/explore.js";
import { Machine } from "../../../src/interpret/machine.js";
import { Project } from "../../../src/syntax/project.js";
import { packageAt } from "../../../src/workspace/discover.js";
import { createProject } from "../../support/project.js";
import { dispatcher, serverProject, ZOD_3 } from "./support.js";

const SCHEMAS = `text; text.min(1).max(9).email(); text.regex(/^a$/); z.number().int().positive().lte(5); z.boolean()
z.null(); z.date(); z.any(); z.unknown(); z.array(text); z.number().array().min(1); z.tuple([text]); z.record(text, z.number())
z.enum(["a", "b"]); z.nativeEnum({ A: "a" }); z.literal(1); z.union([text, z.null()]); text.or(z.number())
z.discriminatedUnion("k", [z.object({ k: z.literal("a") })]); text.optional(); z.optional(text); text.nullable()
text.nullish(); text.default("a"); text.default(() => "b"); text.refine(Boolean); text.transform(String)
text.optional().describe("outer"); text.optional().unwrap(); z.array(text).element; pair; pair.strict(); pair.passthrough().pick({ a: true }); pair.partial()
pair.extend({ c: z.boolean() }); pair.omit({ a: true }); pair.pick({ a: true }); pair.merge(z.object({ c: text }))
pair.shape.b; pair.partial().shape.a; z.object({ c: pair, ...pair.shape }); z.coerce.number(); z.enum(pair.shape.b.options)
z.number().safe(); z.number().multipleOf(2)
z.preprocess(String, text); z.lazy(() => text); text.catch("a"); text.readonly(); pair.required().shape.a`.split(
  /; |\n/,
);
const QUESTIONS = `s.constructor.name; s.description; s.isOptional(); s.isNullable(); typeof s; !s; s === undefined
Array.isArray(s); "_def" in s; "_zod" in s; "shape" in s; typeof s.safeParse; s.shape && Object.keys(s.shape)
s.shape?.missing; s.options?.length; s.value; s.enum?.a; s._def.typeName; s._def.description; s._def.values
s._def.value; s._def.entries; s._def.discriminator; s._def.options?.length; s._def.items?.length; s._def.default
s._def.innerType?.constructor.name; s._def.schema?.constructor.name; s._def.valueType?.constructor.name
s._def.element?.constructor.name; typeof s._def.type === "object" ? s._def.type.constructor.name : s._def.type
typeof s._def.defaultValue === "function" ? s._def.defaultValue() : s._def.defaultValue; s._zod?.def.type; s.def?.type
typeof s._def.shape === "function" ? Object.keys(s._def.shape()) : Object.keys(s._def.shape ?? {})
s._def.checks?.map((check) => [check.kind ?? null, check.value ?? null, check.regex?.source ?? null])
s.minValue; s.maxValue; s.minLength; s.maxLength; s.isInt; s._def.minLength?.value; s._def.maxLength?.value
"description" in s; s._def.typeName && "checks" in s._def
s._def.unknownKeys; s._def.effect?.type; s._def.getter?.().description
s === text; s._def.innerType === text; new Set([text]).has(s); new Map([[pair.shape.b, 1]]).get(s)
s instanceof z.ZodType; s instanceof z.ZodString; s instanceof z.ZodNumber; s instanceof z.ZodObject
s instanceof z.ZodOptional; s instanceof z.ZodUnion; s instanceof z.ZodEnum; s instanceof z.ZodDefault`.split(/; |\n/);

test.each(["zod-3.22", "zod-3.25", "zod"])("what is said to be inside a schema of %s is there", (zod) => {
  const schemas = zod === "zod" ? [...SCHEMAS, "z.email()", "z.iso.date()", "z.int()", "z.strictObject({})"] : SCHEMAS;
  const source = `import { z } from "zod";
const text = z.string().describe("Text");
const pair = z.object({ a: text, b: z.enum(["x", "y"]) });
const ask = (s) => [${QUESTIONS.map((question) => `(${question}) ?? null`).join(",\n")}];
const answers = [${schemas.map((schema) => `ask(${schema})`).join(",\n")}];
console.log(JSON.stringify(answers));`;
  const { root, node } = createProject({ "main.js": source }, { dependencies: { zod } });
  const real = JSON.parse(node("main.js").stdout);
  const m = new Machine(new Project(packageAt(root)), () => undefined);
  m.reflector = reflectorOf(m);
  explore(m, [join(root, "main.js")], []);
  const { items } = m.modules.get(join(root, "main.js")).scope.find("answers").value;

  const told = items
    .flatMap((row, i) =>
      row.items.map((one, j) => ({ of: [schemas[i], QUESTIONS[j]], said: dataOf(one), is: real[i][j] })),
    )
    .filter(({ said }) => said !== undefined);
  expect(told.filter(({ said, is }) => JSON.stringify(said) !== JSON.stringify(is))).toEqual([]);
  expect(told.length / (schemas.length * QUESTIONS.length)).toBeGreaterThan(0.75);
});

describe("a home-made converter", () => {
  const CONVERTER = `function convert(schema) {
  if (schema instanceof z.ZodOptional) return convert(schema.unwrap());
  switch (schema._def.typeName) {
    case "ZodString": return { type: "string" };
    case "ZodNumber": return { type: "number" };
    case "ZodEnum": return { type: "string", enum: schema.options };
    case "ZodArray": return { type: "array", items: convert(schema._def.type) };
    case "ZodObject": {
      const fields = Object.entries(schema.shape);
      return {
        type: "object",
        properties: Object.fromEntries(fields.map(([key, field]) => [key, convert(field)])),
        required: fields.filter(([, field]) => !field.isOptional()).map(([key]) => key),
      };
    }
    default: return { type: "boolean" };
  }
}
const INPUTS = {
  note: { inputSchema: z.object({ noteId: z.string(), tags: z.array(z.enum(["a", "b"])).optional() }) },
  odd: { inputSchema: z.object({ title: z.string().refine(Boolean) }) },
};`;
  const server = (tools) =>
    serverProject(dispatcher(CONVERTER, tools, { convert: "convert" }), { dependencies: ZOD_3 });

  test("advertises what it makes, which need not be what the Zod takes", () => {
    const { findings } = server({ note: "INPUTS.note.inputSchema", odd: "INPUTS.odd.inputSchema" }).report("check");
    expect(findings.filter(({ rule }) => /unresolved|drift/.test(rule))).toMatchObject([
      { tool: "odd", message: "`title` is advertised as boolean, and the Zod takes string." },
    ]);
  });

  test("may keep what it has made of each schema", () => {
    const cached = `const cache = new WeakMap();
function convertOnce(schema) {
  if (!cache.has(schema)) cache.set(schema, convert(schema));
  return cache.get(schema);
}`;
    const tools = { note: "INPUTS.note.inputSchema", odd: "INPUTS.odd.inputSchema" };
    const source = dispatcher(`${CONVERTER}\n${cached}`, tools, { convert: "convertOnce" });
    const { findings } = serverProject(source, { dependencies: ZOD_3 }).report("check");
    expect(findings.filter(({ rule }) => /unresolved|drift/.test(rule))).toMatchObject([
      { tool: "odd", field: "title" },
    ]);
  });

  test("is not replaced by generated Zod where the SDK is given what it makes", async () => {
    const project = serverProject(
      `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
${CONVERTER}
const server = new McpServer({ name: "app", version: "1" });
server.registerTool("odd", { inputSchema: convert(INPUTS.odd.inputSchema) }, (args) => fetch(args.title));`,
      { dependencies: ZOD_3 },
    );
    const [finding] = await project.findings({ only: ["ignored-schema"] });
    expect(JSON.stringify(finding)).toContain("Give the SDK the Zod object itself");
    expect(await project.fix()).toContain("convert(INPUTS.odd.inputSchema)");
  });

  test.each([
    ["auto", "return reply(INPUTS.note.inputSchema.parse(args));"],
    ["source", "return reply(INPUTS.note.inputSchema.parse(args));"],
    ["auto", "return reply(args);"],
    ["source", "return reply(args);"],
  ])("lists the same fields after a fix by %s of `%s`", async (enforce, handler) => {
    const project = server({ note: { listed: "convert(INPUTS.note.inputSchema)", handler } });
    const [before] = await (await project.start("server.js")).list();
    expect(await project.fix({ enforce })).toContain(CONVERTER.split("const INPUTS")[0]);
    if (enforce === "auto") expect(project.read("server.js")).toContain("guardTools(");
    const running = await project.start("server.js");
    expect((await running.list())[0].inputSchema).toMatchObject(before.inputSchema);
    const good = { noteId: "n1", tags: ["a"] };
    expect(await running.call("note", good)).toEqual({ failed: false, text: JSON.stringify(good) });
    expect((await running.call("note", { ...good, tags: ["c"] })).failed).toBe(true);
    expect((await running.call("note", { ...good, stray: 1 })).failed).toBe(true);
  });
});
