import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";
import { checked, expectAnswers, expectRefuses, fixed, IN_SOURCE, projectOf, serverWith } from "./support.js";

const adviceOf = ({ findings }, rule) =>
  findings.filter((one) => one.rule === rule).map(({ advice, fixable }) => (fixable ? "fixable" : advice));

test("a later run reuses the helpers of an earlier one, and leaves the user's own names alone", async () => {
  const tool = (name) =>
    `server.tool("${name}", { userId: { type: "string" } }, (args) => say([isId, args.userId]));\n`;
  const project = serverWith(`const isId = 7;\nconst OneSchema = null;\n${tool("one")}`);
  await fixed(project);
  project.write("server.js", project.read("server.js").replace("await server", `${tool("two")}await server`));
  await fixed(project);
  expect(project.read("server.js").match(/^(?:import \{ isId.*|const isId.*)/gm)).toEqual([
    'import { isId as isId2 } from "./toolstrict-helpers.js";',
    "const isId = 7;",
  ]);
  const server = await project.start("server.js");
  await expectAnswers(server, "one", { userId: "u" }, '[7,"u"]');
  await expectRefuses(server, "two", { userId: "../u" }, "userId");
});

test("compiled CommonJS with tabs and CRLF keeps its habits, and a hoisted function can register", async () => {
  const text = `'use strict';
const mcp_1 = require('@modelcontextprotocol/sdk/server/mcp.js');
const stdio_1 = require('@modelcontextprotocol/sdk/server/stdio.js');
const { wordSchema } = require('./schemas.js');

main();

function main() {
\tconst server = new mcp_1.McpServer({ name: 'app', version: '1' });
\tserver.tool('echo', wordSchema, (args) => {
\t\treturn { content: [{ type: 'text', text: read() }] };
\t\tfunction read() {
\t\t\treturn args.wordId;
\t\t}
\t});
\tserver.connect(new stdio_1.StdioServerTransport());
}
`.replaceAll("\n", "\r\n");
  const files = { "server.js": text, "schemas.js": "exports.wordSchema = { wordId: { type: 'string' } };\n" };
  const project = createProject(files, { manifest: { type: "commonjs" } });
  await fixed(project);
  expect(project.read("server.js")).not.toMatch(/[^\r]\n|"|wordSchema|args\.wordId/);
  expect(project.read("server.js")).toContain(
    "stdio.js');\r\nconst { z } = require('zod');\r\nconst { isId } = require('./toolstrict-helpers.js');\r\n\r\nmain();",
  );
  await expectAnswers(await project.start("server.js"), "echo", { wordId: "w" }, "w");
});

test("a part that is only known at run time stays open, and is named in the code and the report", async () => {
  const project = serverWith(
    'server.tool("pick", { mode: { type: "string", enum: process.argv, description: `Under ${process.env.ROOT}` } }, (args) => say(args.mode));',
  );
  const { review } = await fixed(project);
  expect(review.map(({ message }) => message)).toEqual([
    expect.stringContaining("process.argv"),
    expect.stringContaining("process.env.ROOT"),
  ]);
  expect(project.read("server.js")).toMatch(/\/\/ TODO: .*process\.argv/);
  const server = await project.start("server.js");
  await expectAnswers(server, "pick", { mode: "any" }, '"any"');
  await expectRefuses(server, "pick", { mode: 1 }, "mode");
});

test("an SDK with no strict form gets the shape, and a finding that names the upgrade", async () => {
  const project = createProject(
    {
      "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
new McpServer({}).tool("a", { n: { type: "number" } }, (args) => args.n);\n`,
    },
    { dependencies: {}, manifest: { dependencies: { "@modelcontextprotocol/sdk": "^1.4.0" } } },
  );
  const report = await fixed(project, IN_SOURCE);
  expect(project.read("server.js")).toContain('.tool("a", ASchema.shape, (args) => {');
  expect(project.read("server.js")).not.toContain("inputSchema");
  expect(JSON.parse(project.read("package.json")).dependencies.zod).toMatch(/^\^3\./);
  expect(adviceOf(report, "open-object")).toEqual([expect.stringContaining("Upgrade it to 1.23")]);
});

test.each([
  [
    "a mix of Zod and JSON Schema",
    'server.tool("a", { n: z.number(), m: { type: "number" } }, say);',
    "ignored-schema",
    "Write the rest in Zod",
  ],
  [
    "converted Zod that is no plain object",
    'server.tool("a", z.toJSONSchema(z.object({}).nullable()), say);',
    "ignored-schema",
    "the Zod object itself",
  ],
  ["a root that is no object", 'server.tool("a", { type: "string" }, say);', "ignored-schema", "are an object"],
  [
    "a table that something else reads",
    'const rows = [{ name: "a", schema: { n: { type: "number" } } }];\nfor (const row of rows) server.tool(row.name, row.schema, say);\nexport const docs = rows.map(({ schema }) => schema);',
    "ignored-schema",
    "may need the JSON Schema too",
  ],
  [
    "a server whose method is patched",
    'const plain = server.tool.bind(server);\nserver.tool = (...parts) => plain(...parts);\nserver.tool("a", { n: z.number() }, say);',
    "open-object",
    "replaced at run time",
  ],
])("%s is left as it is, with advice", async (_, body, rule, advice) => {
  const project = serverWith(body);
  const before = project.read("server.js");
  const report = await fixed(project, IN_SOURCE);
  expect(project.read("server.js")).toBe(before);
  expect(adviceOf(report, rule)).toContainEqual(expect.stringContaining(advice));
});

test("shapes in a loop, one of which is to stay open, are left as they are, with advice", async () => {
  const project = serverWith('for (const name of ["a", "b"]) server.tool(name, { n: z.number() }, ({ n }) => say(n));');
  project.write("toolstrict.config.json", JSON.stringify({ open: [{ tool: "b" }] }));
  const before = project.read("server.js");
  const report = await fixed(project, IN_SOURCE);
  expect(project.read("server.js")).toBe(before);
  expect(adviceOf(report, "open-object")).toContainEqual(expect.stringContaining("same call registers `b`"));
});

test("the user's own wrapper keeps its JSON Schema, and each handler is guarded", async () => {
  const project = projectOf("wrapper");
  expect((await fixed(project)).summary).toMatchObject({ tools: 2, enforced: 2 });
  project.write(
    "run.js",
    `import { host } from "./src/app.js";
const calls = [["greet", { who: "you" }], ["count", {}], ["greet", { who: 1 }], ["count", { sudo: true }]];
const answers = await Promise.all(calls.map((call) => host.run(...call).catch((error) => "refused " + error.message)));
console.log(JSON.stringify([...answers, host.tools.get("greet").schema.type]));`,
  );
  expect(JSON.parse(project.node("run.js").stdout)).toEqual([
    "hello you",
    "up to 3",
    expect.stringMatching(/^refused .*who/s),
    expect.stringMatching(/^refused .*sudo/s),
    "object",
  ]);
});

test("a wrapper that validates by itself gets no second validator", async () => {
  const project = projectOf("wrapper");
  const check =
    "const { schema } = this.tools.get(name);\nif (!new Ajv().validate(schema, args)) throw new Error();\nreturn this";
  project.write("src/host.js", `import Ajv from "ajv";\n${project.read("src/host.js").replace("return this", check)}`);
  // Ajv finds no keyword in a bare map of properties, and lets everything through.
  const { tools } = await checked(project);
  expect(tools.map(({ name, status }) => `${name} ${status}`)).toEqual(["greet enforced", "count unenforced"]);
});

test("beside a Zod that is older than the SDK's own copy, the assignment is cast", async () => {
  const project = createProject(
    {
      "server.ts": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
new McpServer({}).tool("a", { n: z.number() }, (args) => args.n);\n`,
    },
    { dependencies: {}, manifest: { dependencies: { "@modelcontextprotocol/sdk": "1.13.1", zod: "3.22.4" } } },
  );
  expect(adviceOf(await fixed(project), "open-object")).toEqual([]);
  expect(project.read("server.ts")).toContain(").inputSchema = ASchema as never;");
});
