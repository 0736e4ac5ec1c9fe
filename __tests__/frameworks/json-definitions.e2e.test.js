import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { projectOf, serverWith } from "../rules/schema-support.js";

const schema = { type: "object", properties: { note_id: { type: "string" } }, required: ["note_id"] };
const [name, description] = ["open_note", "Opens a note"];
const mcp = { name, description, inputSchema: schema };
const plain = { name, description, parameters: schema };
const json = (data) => `${JSON.stringify(data, null, 2)}\n`;
const rulesOf = async (project) => (await project.findings()).map(({ rule }) => rule);

const SHAPES = {
  "a tools/list answer": ["mcp-json", { tools: [mcp] }],
  "its JSON-RPC envelope": ["mcp-json", { jsonrpc: "2.0", id: 1, result: { tools: [mcp] } }],
  "a single definition": ["mcp-json", mcp],
  "a map by name": ["mcp-json", { [name]: mcp }],
  "Chat Completions": ["openai-json", [{ type: "function", function: plain }]],
  Responses: ["openai-json", [{ type: "web_search" }, { type: "function", ...plain }]],
  "an Anthropic request": ["anthropic-json", { model: "m", tools: [{ name, input_schema: schema }] }],
  "Gemini's JSON Schema": ["gemini-json", [{ functionDeclarations: [{ name, parametersJsonSchema: schema }] }]],
};

test.each(Object.entries(SHAPES))("%s is found and tightened", async (_, [framework, data]) => {
  const project = projectOf({ "tools.json": json(data) });
  expect((await check({ cwd: project.root })).tools).toMatchObject([{ name, framework }]);
  expect(await rulesOf(project)).toEqual(["open-object", "loose-id"]);
  await project.fix();
  expect(await rulesOf(project)).toEqual([]);

  let fixed;
  JSON.parse(project.read("tools.json"), (_key, value) => (value?.properties ? (fixed = value) : value));
  const calls = [{ note_id: "a/b" }, { note_id: "../b" }, { note_id: "%2E%2e/b" }, { note_id: "a", extra: 1 }];
  expect(calls.map((call) => new Ajv().validate(fixed, call))).toEqual([true, false, false, false]);
  expect(fixed.properties.note_id.pattern).not.toContain("(?!");
  expect(project.read("tools.json").replace(/\[\s+("note_id")\s+\]/, "$1")).toBe(
    json(JSON.parse(project.read("tools.json"))).replace(/\[\s+("note_id")\s+\]/, "$1"),
  );
  expect(Object.keys(JSON.parse(project.read("package.json")).dependencies)).toHaveLength(3);
});

test("Gemini's `parameters` is never closed", async () => {
  const parameters = { type: "OBJECT", properties: { note_id: { type: "STRING" } }, required: ["note_id"] };
  const project = projectOf({ "tools.json": json([{ function_declarations: [{ name, parameters }] }]) });
  expect(await rulesOf(project)).toEqual(["loose-id"]);
  await project.fix();
  expect(project.read("tools.json")).not.toContain("additionalProperties");
});

test("a BOM, CRLF, tabs, comments and trailing commas stay as they are", async () => {
  const text = (added) =>
    `\uFEFF// saved\r\n[{\r\n\t"name": "a", /* one */\r\n\t"inputSchema": {\r\n\t\t"type": "object",\r\n\t\t"properties": {}, // none\r\n${added}\t},\r\n},]`;
  const project = projectOf({ "tools.json": text("") });
  await project.fix();
  expect(project.read("tools.json")).toBe(text(`\t\t"additionalProperties": false,\r\n`));
});

test("UTF-16 is audited and not edited", async () => {
  const bytes = Buffer.from(`\uFEFF${json([mcp])}`, "utf16le");
  const project = projectOf({ "tools.json": bytes });
  const report = await project.fix();
  expect(report.errors).toEqual([]);
  expect(report.findings).toMatchObject([
    { rule: "open-object", fixable: false, advice: expect.stringContaining("UTF-8") },
    { rule: "loose-id", fixable: false, advice: expect.stringContaining("UTF-8") },
  ]);
  expect(readFileSync(join(project.root, "tools.json"))).toEqual(bytes);
});

test("of duplicate keys the last counts, and __proto__ is a key like any other", async () => {
  const properties = `{"__proto__": {"type": "number"}, "__proto__": {"type": "number"}, "id": {"type": "number"}, "id": {"type": "string"}}`;
  const project = projectOf({
    "tools.json": `{"name": "a", "name": "b", "inputSchema": {"type": "object", "required": [], "properties": ${properties}}}`,
  });
  expect(await project.findings("loose-id")).toMatchObject([{ tool: "b", field: "id" }]);
  await project.fix();
  const fixed = JSON.parse(project.read("tools.json")).inputSchema;
  expect([Object.keys(fixed.properties), fixed.properties.id.maxLength]).toEqual([["__proto__", "id"], 1024]);
});

test("a file that a server imports has its tools reported once", async () => {
  const server = serverWith({ name, schema, head: `import tools from "./tools.json" with { type: "json" };` });
  const project = projectOf({
    "tools.json": json([mcp]),
    "server.js": server.replace("{ tools: [tool] }", "{ tools }"),
  });
  const { tools } = await check({ cwd: project.root });
  expect(tools).toHaveLength(1);
  expect(tools[0].framework).not.toMatch(/json/);
});

test("other JSON gives no finding and no error", async () => {
  const project = projectOf({
    "index.js": "",
    "openapi.json": json({
      paths: { "/a": { get: { parameters: [{ name: "id", schema }] } } },
      components: { parameters: { type: { name: "type" } } },
    }),
    "abi.json": json([{ type: "function", name: "transfer", inputs: [] }]),
    "workflow.json": json([{ name: "step", parameters: { type: "string", title: "x" } }]),
    "broken.json": `{"parameters": {"type": , "code": "server.setRequestHandler(`,
    "deep.json": `{"inputSchema": ${"[".repeat(100_000)}`,
    "test/answer.json": json([mcp]),
  });
  expect(await check({ cwd: project.root })).toMatchObject({ tools: [], findings: [], errors: [] });
});

test("a list of tools that does not parse is named with its line", async () => {
  const project = projectOf({ "tools.json": json([mcp]).replace(`"required"`, `"x" "required"`) });
  expect((await check({ cwd: project.root })).errors).toMatchObject([{ file: "tools.json", line: 12 }]);
});

test.each([
  ["", "is empty"],
  ["\uFEFF \r\n", "is empty"],
  ["[]", "is empty"],
  ["{}\n", "is empty"],
  [`{ "tools": [] }`, "is empty"],
  [`{ "tools": [{ "name": "a", "inputSch`, "is not valid JSON: a string is not closed"],
  ["<html>502 Bad Gateway</html>", "is not valid JSON"],
])("a named file that holds %j is an error", async (text, reason) => {
  const { root } = projectOf({ "tools.json": text });
  const { exitCode, errors } = await check({ cwd: root, paths: ["tools.json"] });
  expect(errors).toMatchObject([{ file: "tools.json", message: expect.stringContaining(reason) }]);
  expect(exitCode).toBe(2);
  expect((await check({ cwd: root })).errors).toEqual([]);
});

test("a named file with other data in it gets a warning", () => {
  const { status, stderr } = projectOf({ "tools.json": `{ "port": 80 }` }).toolstrict("check", "tools.json");
  expect(status).toBe(0);
  expect(stderr).toBe("warning: tools.json: holds no tool definitions\n");
});

test("a bad `type`, or a schema that is no object, fails the check", async () => {
  const closed = { properties: {}, required: [], additionalProperties: false };
  const bad = {
    misspelt: { inputSchema: { ...closed, type: "objekt" } },
    number: { input_schema: { ...closed, type: 7 } },
    scalar: { inputSchema: { type: "number" } },
    nested: { inputSchema: { ...closed, type: "object", properties: { a: { type: "strng" } }, required: ["a"] } },
    openai: { type: "function", parameters: { ...closed, type: "objekt" } },
    text: { inputSchema: JSON.stringify(schema) },
  };
  const { root } = projectOf({
    "tools.json": json(Object.entries(bad).map(([key, rest]) => ({ name: key, ...rest }))),
  });
  const { exitCode, findings } = await check({ cwd: root, paths: ["tools.json"], only: ["unresolved-tool"] });
  const expected = Object.keys(bad).map((tool) => [tool, "medium"]);
  expect(findings.map(({ tool, severity }) => [tool, severity])).toEqual(expected);
  expect(exitCode).toBe(1);
});

test.each([
  ["a Markdown fence", `\`\`\`json\n${json({ tools: [mcp] })}\`\`\`\n`],
  ["a line of a log", `Server running on stdio\n${json([mcp])}`],
])("tools after %s are not passed over", async (_, text) => {
  const { findings, errors } = await check({ cwd: projectOf({ "tools.json": text }).root });
  expect([...findings, ...errors]).toMatchObject([{ file: "tools.json" }]);
});
