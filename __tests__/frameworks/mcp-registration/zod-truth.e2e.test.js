import { expect, test } from "vitest";
import { createProject, STACKS } from "../../support/project.js";
import { checked, expectAnswers, expectRefuses, fixed, serverWith, V2 } from "./support.js";

const ZOD_3 = "SDK 1.32, Zod 3.25";
const ZOD_4 = "SDK 1.32, Zod 4";
const OLD_SDK = { ...STACKS["SDK 1.17, Zod 3.25"], zod: "zod" };
const IN_SOURCE = { "toolstrict.config.json": '{ "enforce": "source" }' };

/** One registration for each of { name: the code for its `inputSchema` }. */
const tools = (schemas) =>
  Object.entries(schemas)
    .map(([name, schema]) => `server.registerTool("${name}", { inputSchema: ${schema} }, async (args) => say(args));`)
    .join("\n");
const findingsOf = ({ findings }, rule) => findings.filter((finding) => finding.rule === rule);
const toolsWith = (report, rule) => [...new Set(findingsOf(report, rule).map(({ tool }) => tool))].sort();
const statusOf = (report, name) => report.tools.find((tool) => tool.name === name).status;

// Each is [the Zod for a field, a value of the wrong type].
const CONVERSIONS = {
  coercedText: ["z.coerce.string()", { a: 1 }],
  coercedAndTrimmed: ["z.coerce.string().min(1).transform((text) => text.trim())", { a: 1 }],
  coercedNotBlank: ['z.coerce.string().refine((text) => text !== "")', { a: 1 }],
  coercedFlag: ["z.coerce.boolean().optional()", "false"],
  stringified: ["z.preprocess((value) => (value == null ? value : String(value)), z.string())", { a: 1 }],
  templated: ["z.preprocess((value) => `${value}`, z.string())", { a: 1 }],
  compared: ['z.preprocess((value) => value === true || value === "true", z.boolean())', "maybe"],
  truthy: ["z.preprocess(Boolean, z.boolean())", "false"],
  zeroed: ["z.preprocess((value) => Number(value) || 0, z.number())", "many"],
  caught: ["z.number().catch(1)", "many"],
  coercedNumber: ["z.coerce.number()", "many"],
  coercedDigits: ["z.coerce.string().regex(/^\\d+$/)", { a: 1 }],
  coercedAndRefined: ['z.coerce.string().refine((text) => text.startsWith("n"))', { a: 1 }],
  numbersOnly: ['z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string())', { a: 1 }],
  wordsOnly: ['z.preprocess((value) => (value === "true" ? true : value), z.boolean())', "maybe"],
  advised: ["z.union([z.string(), z.number()]).transform(String)", { a: 1 }],
};

test("a conversion is drift just where the real SDK lets a wrong value through", async () => {
  const entries = Object.entries(CONVERSIONS);
  const project = serverWith(tools(Object.fromEntries(entries.map(([name, [zod]]) => [name, `{ value: ${zod} }`]))));
  const server = await project.start("server.js");
  const open = [];
  for (const [name, [, value]] of entries) if (!(await server.call(name, { value })).failed) open.push(name);

  const report = project.report("check");
  expect(open).toHaveLength(10);
  expect(toolsWith(report, "schema-drift")).toEqual(open.sort());
  expect([statusOf(report, "coercedText"), statusOf(report, "coercedNumber")]).toEqual(["unenforced", "enforced"]);
});

test("on Zod 3, a coerced string that is left out is reported", async () => {
  const project = serverWith(tools({ get: "{ name: z.coerce.string().regex(/^\\w+$/) }" }), ZOD_3);
  await expectAnswers(await project.start("server.js"), "get", {}, '{"name":"undefined"}');
  expect(findingsOf(await checked(project), "schema-drift")).toMatchObject([
    { field: "name", message: expect.stringContaining('"undefined"') },
  ]);
});

const ROOTS = {
  plain: "z.object({ a: z.number() }).describe('Plain')",
  refined: "z.object({ a: z.number() }).refine(({ a }) => a > 0)",
  transformed: "z.object({ a: z.number() }).transform(({ a }) => ({ a }))",
  optional: "z.object({ a: z.number() }).optional().describe('Perhaps')",
  unwrapped: "z.object({ a: z.number() }).optional().unwrap()",
  union: "z.union([z.object({ a: z.number() }), z.object({ b: z.number() })])",
  joined: "z.object({ a: z.number() }).and(z.object({ b: z.number() }))",
  preprocessed: "z.preprocess((value) => value, z.object({ a: z.number() }))",
};

test.each([
  [ZOD_3, 6],
  [ZOD_4, 5],
  [V2, 0],
])("on %s, the roots that are advertised as empty are reported", async (stack, count) => {
  const project = serverWith(tools(ROOTS), stack);
  const listed = await (await project.start("server.js")).list();
  const empty = listed.filter(({ inputSchema }) => !JSON.stringify(inputSchema).includes('"a"'));
  const report = await checked(project);
  expect(empty).toHaveLength(count);
  expect(toolsWith(report, "ignored-schema")).toEqual(empty.map(({ name }) => name).sort());
  expect(findingsOf(report, "ignored-schema").filter(({ severity }) => severity !== "low")).toEqual([]);
});

test("a schema that the SDK never looks at is reported, with what to do", async () => {
  const project = serverWith(
    `const Range = z.object({ a: z.number() }).refine(({ a }) => a > 0);
const got = async (args) => say(args.a ?? "nothing");
server.registerTool("parameters", { parameters: z.object({ a: z.number() }) }, got);
server.registerTool("snake", { input_schema: { type: "object", properties: { a: { type: "number" } } } }, got);
server.registerTool("bare", { a: z.number() }, got);
server.registerTool("shapeless", { inputSchema: Range.shape }, got);
server.registerTool("output", { description: "Takes nothing", outputSchema: z.object({}) }, async () => say(1));`,
    ZOD_3,
  );
  const broken = ["bare", "parameters", "shapeless", "snake"];
  const server = await project.start("server.js");
  for (const name of broken) await expectAnswers(server, name, { a: 1 }, '"nothing"');

  const report = project.report("check");
  expect(toolsWith(report, "ignored-schema")).toEqual(broken);
  expect(broken.map((name) => statusOf(report, name))).toEqual(broken.map(() => "unenforced"));
  expect(findingsOf(report, "ignored-schema")[0].advice).toContain("Rename `parameters` to `inputSchema`");
});

test("Zod 4 is reported on an SDK that cannot use it, and not where an install may bring one that can", async () => {
  const source = serverWith(`import { z as z3 } from "zod/v3";
server.tool("four", { a: z.number() }, async (args) => say(args));
server.tool("three", { a: z3.number() }, async (args) => say(args));`).read("server.js");
  const old = createProject({ "server.js": source }, { dependencies: OLD_SDK });
  const server = await old.start("server.js");
  expect((await server.call("four", { a: 1 })).failed).toBe(true);
  await expectAnswers(server, "three", { a: 1 }, '{"a":1}');
  expect(toolsWith(await checked(old), "ignored-schema")).toEqual(["four"]);

  const manifest = { dependencies: { "@modelcontextprotocol/sdk": "^1.17.0", zod: "^4.0.0" } };
  const uninstalled = createProject({ "server.js": source }, { dependencies: {}, manifest });
  expect(toolsWith(await checked(uninstalled), "ignored-schema")).toEqual([]);
});

test("Zod 3 on SDK 2, and a mix of both on SDK 1, are reported", async () => {
  const prelude = 'import { z as z3 } from "zod/v3";\n';
  const onV2 = serverWith(prelude + tools({ three: "z3.object({})", four: "z.object({})" }), V2);
  expect(toolsWith(await checked(onV2), "ignored-schema")).toEqual(["three"]);
  const mixed = serverWith(prelude + tools({ mixed: "{ a: z.number(), b: z3.number() }" }));
  expect(mixed.node("server.js").stderr).toContain("Mixed Zod versions");
  expect(toolsWith(await checked(mixed), "ignored-schema")).toEqual(["mixed"]);
});

test("a tool whose schema or handler is replaced afterwards is unresolved, and no other is", async () => {
  const add = (name) => `server.registerTool("${name}", { inputSchema: z.strictObject({}) }, async () => say(1))`;
  const project = serverWith(
    `import { loosen } from "./later.js";
const updated = ${add("updated")};
updated.update({ paramsSchema: { id: z.string() } });
${add("chained")}.update({ callback: async () => say(2) });
const assigned = ${add("assigned")};
if (process.env.LOOSE) assigned.inputSchema = z.looseObject({});
const merged = ${add("merged")};
setTimeout(() => Object.assign(merged, { inputSchema: undefined }));
loosen(${add("passed")});
${add("private")};
server._registeredTools["private"].inputSchema = z.looseObject({});
const toggled = ${add("toggled")};
toggled.update({ enabled: true, description: "On" });
toggled.enable();
${add("untouched")};
new Map().update?.({ callback: 1 });`,
    ZOD_4,
    { "later.js": "export const loosen = (one) => one.update({ paramsSchema: {} });" },
  );
  const report = project.report("check");
  const changed = ["assigned", "chained", "merged", "passed", "private", "updated"];
  expect(toolsWith(report, "unresolved-tool")).toEqual(changed);
  expect(changed.map((name) => statusOf(report, name))).toEqual(changed.map(() => "unresolved"));
  expect([statusOf(report, "toggled"), statusOf(report, "untouched")]).toEqual(["enforced", "enforced"]);
});

test("Zod that was not read is a finding, and Zod that was read and is unusual is none", async () => {
  const project = serverWith(
    `import { Id, shape, Whole } from "shared-schemas";
${tools({
  field: "z.strictObject({ noteId: Id })",
  spread: "z.strictObject({ a: z.number(), ...shape })",
  shape: "shape",
  whole: "Whole",
  custom: "z.strictObject({ a: z.custom(Array.isArray), b: z.unknown().refine(Boolean) })",
})}`,
  );
  expect(toolsWith(await checked(project), "unresolved-tool")).toEqual(["field", "shape", "spread", "whole"]);
});

test("the Zod 3 that fix writes is read in full", async () => {
  const project = serverWith(
    tools({
      defaults:
        '{ type: "object", properties: { n: { type: "number", default: 3 }, at: { type: "string", format: "date-time" } } }',
      either:
        '{ type: "object", properties: { x: { type: "number" }, y: { type: "number" } }, oneOf: [{ required: ["x"] }, { required: ["y"] }] }',
    }),
    ZOD_3,
  );
  await fixed(project);
  const report = await checked(project);
  expect(report.findings).toEqual([]);
  expect(report.tools).toMatchObject([{ strict: true }, { strict: true }]);
});

test("a shape that a helper returns is read and closed", async () => {
  const project = serverWith(`const shapeOf = (schema) => (process.env.COPY ? { ...schema.shape } : schema.shape);
${tools({ get: "shapeOf(z.object({ noteId: z.string() }))" })}`);
  expect((await checked(project)).findings.map(({ rule }) => rule).sort()).toEqual(["loose-id", "open-object"]);
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "get", { noteId: "n1" }, '{"noteId":"n1"}');
  await expectRefuses(server, "get", { noteId: "n1", sudo: 1 }, "sudo");
});

test("a key that Zod drops, or that the handler makes, keeps no object open", async () => {
  const project = serverWith(`const Total = z.object({ count: z.number(), total: z.number() });
const search = (query) => say([query.text, query.page ?? query.offset]);
server.tool("paged", { text: z.string(), page: z.number(), offset: z.number().optional() }, async (args) => search(args));
server.tool("unpaged", { text: z.string() }, async (args) => search(args));
server.tool("sum", { count: z.number() }, async ({ count }) => say(Total.parse({ count, total: count * 2 }).total));
server.tool("forgetful", { text: z.string() }, async (args) => say([args.text, args.limit]));`);
  expect(toolsWith(await checked(project), "undeclared-parameter")).toEqual(["forgetful"]);
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "unpaged", { text: "a" }, '["a",null]');
  await expectRefuses(server, "unpaged", { text: "a", sudo: 1 }, "sudo");
  await expectAnswers(server, "sum", { count: 2 }, "4");
  await expectRefuses(server, "sum", { count: 2, total: 9 }, "total");
});

test("an empty nested object is closed unless the handler uses it", async () => {
  const project = serverWith(`server.tool("idle", { params: z.object({}).optional() }, async () => say(1));
server.tool("forwards", { data: z.object({}) }, async ({ data }) => say(data));`);
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "idle", { params: {} }, "1");
  await expectRefuses(server, "idle", { params: { sudo: 1 } }, "sudo");
  await expectAnswers(server, "forwards", { data: { a: 1 } }, "{}");
  expect(findingsOf(await checked(project), "open-object")).toMatchObject([
    { tool: "forwards", field: "data", severity: "medium", fixable: false },
  ]);
});

test("a path is closed in each branch of a union", async () => {
  const project = serverWith(`import { readFileSync } from "node:fs";
server.tool("load", { file: z.string().or(z.array(z.string())).or(z.literal("-")) }, async ({ file }) =>
  say((Array.isArray(file) ? file : [file]).map((one) => readFileSync(one).length > 0)),
);`);
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "load", { file: "package.json" }, "[true]");
  await expectAnswers(server, "load", { file: ["package.json"] }, "[true]");
  await expectRefuses(server, "load", { file: "a/../package.json" }, "must");
  await expectRefuses(server, "load", { file: ["a/../package.json"] }, "must");
});

test.each([ZOD_3, ZOD_4])("on %s, a schema that a wrapper would break is left, with the reason", async (stack) => {
  const project = serverWith(
    `const Fields = { labels: z.record(z.string(), z.unknown()), extra: z.object({ a: z.number() }).passthrough() };
const Outer = z.object({ tags: z.record(z.string(), z.unknown()) });
${tools({ all: "Fields", outer: "Outer", parts: "{ a: Fields.extra.shape.a, b: Fields.labels._def.valueType, c: Outer.shape.tags._def.keyType }" })}
async function addLate() {
  const { z: local } = await import("zod");
  ${tools({ late: "{ map: local.record(local.string(), local.any()) }" })}
}
await addLate();`,
    stack,
    IN_SOURCE,
  );
  await fixed(project);
  const server = await project.start("server.js");
  await expectAnswers(server, "parts", { a: 1, b: 2, c: "k" }, '{"a":1,"b":2,"c":"k"}');
  await expectAnswers(server, "late", { map: { a: 1 } }, '{"map":{"a":1}}');
  await expectRefuses(server, "late", JSON.parse('{"map":{"__proto__":{}}}'), "map");
  const advice = Object.fromEntries(
    findingsOf(await checked(project), "open-object").map((one) => [one.field, one.advice]),
  );
  expect(advice).toMatchObject({
    labels: expect.stringContaining("`Fields.labels._def` at server.js:"),
    extra: expect.stringContaining("`Fields.extra.shape` at server.js:"),
    tags: expect.stringContaining("`Outer.shape.tags._def` at server.js:"),
  });
});

test("Zod is imported once for all the calls of a CommonJS file", async () => {
  const register = (name) =>
    `function ${name}(server) {\n  server.tool("${name}", { a: require("./fields.js").count() }, async ({ a }) => ({ content: [{ type: "text", text: \`\${a}\` }] }));\n}`;
  const project = createProject(
    {
      "tools.js": `${register("one")}\n${register("two")}\nmodule.exports = { one, two };\n`,
      "fields.js": 'const { z } = require("zod");\nexports.count = () => z.number();\n',
      "server.js": `const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { one, two } = require("./tools.js");
const server = new McpServer({ name: "app", version: "1" });
one(server);
two(server);
server.connect(new StdioServerTransport());\n`,
    },
    { manifest: { type: "commonjs" } },
  );
  await fixed(project);
  expect(project.read("tools.js").match(/require\("zod"\)/g)).toHaveLength(1);
  const server = await project.start("server.js");
  await expectAnswers(server, "two", { a: 1 }, "1");
  await expectRefuses(server, "one", { a: 1, sudo: 1 }, "sudo");
});

test("an x- keyword is still advertised once the schema is Zod", async () => {
  const region = '{ type: "string", "x-mcp-header": "Region", "x-order": { after: ["zone"] } }';
  const project = serverWith(tools({ query: `{ type: "object", properties: { region: ${region} } }` }), V2);
  await fixed(project);
  const [{ inputSchema }] = await (await project.start("server.js")).list();
  expect(inputSchema.properties.region).toEqual({
    type: "string",
    "x-mcp-header": "Region",
    "x-order": { after: ["zone"] },
  });
});

test("a schema that cannot be changed says why", async () => {
  const project = serverWith(
    `import { Public } from "./index.js";
const Reply = z.object({ user: z.object({ userId: z.string() }) });
export const load = async (response) => Reply.parse(await response.json());
${tools({ reply: "{ reply: Reply }", exported: "{ item: Public }", joined: "{ both: z.object({ a: z.number() }).and(z.object({ b: z.number() })) }" })}`,
    ZOD_4,
    { ...IN_SOURCE, "index.js": 'import { z } from "zod";\nexport const Public = z.object({ itemId: z.string() });\n' },
  );
  project.write("package.json", JSON.stringify({ ...JSON.parse(project.read("package.json")), main: "index.js" }));
  const { findings } = project.report("check");
  const adviceFor = (field) => findings.find((one) => one.field === field).advice;
  expect(adviceFor("reply.user.userId")).toMatch(
    /safely: it may check more than tool input.*`Reply\.parse` at server\.js:\d+\.$/,
  );
  expect(adviceFor("item.itemId")).toContain("safely: it is exported to other packages at index.js:2.");
  expect(adviceFor("both")).toContain("intersection");
});
