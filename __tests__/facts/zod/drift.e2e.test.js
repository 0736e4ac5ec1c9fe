import { expect, test } from "vitest";
import { dispatcher, serverProject } from "./support.js";

const TEXT = { type: "string" };
const server = (properties, required, shape, handler = "return reply(S.parse(args));") =>
  serverProject(
    dispatcher(`const S = z.object({ ${shape} });`, {
      t: { listed: JSON.stringify({ type: "object", properties, required }), handler },
    }),
  );

test.each([
  [{ a: TEXT, b: TEXT }, ["a"], "a: z.string()", "`b` is advertised, and the Zod drops it."],
  [{ a: TEXT }, ["a"], "a: z.string(), b: z.string().optional()", "`b` is in the Zod, and is not advertised."],
  [{ a: TEXT }, [], "a: z.string()", "`a` is required by the Zod, and advertised as optional."],
  [{ a: TEXT }, ["a"], "a: z.string().optional()", "`a` is advertised as required, and optional in the Zod."],
  [
    { a: { enum: ["x", "y"] } },
    ["a"],
    'a: z.enum(["x", "y"]).exclude(["y"])',
    '`a` is advertised with "y", which the Zod refuses.',
  ],
  [{ a: TEXT }, ["a"], "a: z.number()", "`a` is advertised as string, and the Zod takes number."],
  [{ a: { enum: ["x", "y"] } }, ["a"], 'a: z.enum(["x"])', '`a` is advertised with "y", which the Zod refuses.'],
  [{ a: { type: "integer" } }, ["a"], "a: z.number()", "`a` is advertised as integer, which the Zod does not check."],
])("%j, requiring %j, disagrees with %s", async (properties, required, shape, message) => {
  expect(await server(properties, required, shape).findings({ only: ["schema-drift"] })).toMatchObject([{ message }]);
});

test.each([
  [{ a: { type: "integer" } }, ["a"], "a: z.number().int()"],
  [{ a: TEXT }, ["a"], "a: z.coerce.number()"],
  [{ a: TEXT }, ["a"], "a: z.union([z.string(), z.number()]).transform(String)"],
  [{ a: TEXT }, ["a"], "a: imported"],
  [{ a: TEXT }, [], 'a: z.string().default("x")'],
  [{ a: TEXT, b: TEXT }, ["a"], "a: z.string(), ...imported"],
])("%j, requiring %j, may agree with %s", async (properties, required, shape) => {
  expect(await server(properties, required, shape).labels("schema-drift")).toEqual([]);
});

test.each([
  ["(input) => input.b !== input.c", "schema-drift"],
  ["({ b }) => b", "schema-drift"],
  ["(input) => input.a.length < 5", "unresolved-tool"],
  ["(input) => Object.values(input).every(isShort)", "unresolved-tool"],
  ["({ b, ...others }) => isShort(others)", "unresolved-tool"],
])("a limit that the Zod lacks, with the refinement %s, is a finding of %s", async (check, rule) => {
  const listed = JSON.stringify({ type: "object", properties: { a: { type: "string", maxLength: 4 } } });
  const prelude = `const S = z.object({ a: z.string().optional() }).refine(${check});`;
  const project = serverProject(dispatcher(prelude, { t: { listed, handler: "return reply(S.parse(args));" } }));
  expect(await project.labels("schema-drift", "unresolved-tool")).toEqual([`${rule} t a`]);
});

test("the Zod is not closed while it lacks an advertised key", async () => {
  expect(await server({ a: TEXT, b: TEXT }, ["a"], "a: z.string()").fix({ enforce: "source" })).not.toContain("strict");
});

test("where the two agree, both are closed", async () => {
  const project = server({ a: TEXT }, ["a"], "a: z.string()");
  await project.fix();
  const running = await project.start("server.js");
  expect((await running.list())[0].inputSchema.additionalProperties).toBe(false);
  expect((await running.call("t", { a: "x" })).failed).toBe(false);
  expect((await running.call("t", { a: "x", stray: 1 })).text).toContain("stray");
});

test("the connection guard lets through a key that a second schema takes from the arguments", async () => {
  const prelude = "const User = z.object({ name: z.string() });\nconst Paging = z.object({ page: z.number() });";
  const handler = "return reply([User.parse(args), Paging.parse(args)]);";
  const project = serverProject(dispatcher(prelude, { add: { listed: "z.toJSONSchema(User)", handler } }));
  expect(await project.fix()).toContain("guardTools(");
  const running = await project.start("server.js");
  expect(await running.call("add", { name: "a", page: 1 })).toEqual({
    failed: false,
    text: '[{"name":"a"},{"page":1}]',
  });
  expect(await running.call("add", { name: "a", page: 1, stray: 1 })).toEqual({
    failed: true,
    text: expect.stringContaining("stray"),
  });
});

test("parts that are taken from converted Zod are read", async () => {
  const prelude = "const S = z.object({ a: z.string() });\nconst json = z.toJSONSchema(S);";
  const listed =
    "{ type: json.type, properties: { a: { ...json.properties.a, maxLength: 4 } }, required: json.required }";
  const project = serverProject(dispatcher(prelude, { t: { listed, handler: "return reply(S.parse(args));" } }));
  expect(await project.labels("schema-drift", "unresolved-tool")).toEqual(["schema-drift t a"]);
});
