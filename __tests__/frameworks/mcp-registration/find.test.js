import { expect, test } from "vitest";
import { createProject } from "../../support/project.js";
import { checked, projectOf, serverWith, V2 } from "./support.js";

const statuses = ({ tools }) => Object.fromEntries(tools.map(({ name, status }) => [name, status]));
const rules = ({ findings }) =>
  findings
    .filter(({ severity, coveredBy }) => severity !== "low" && !coveredBy)
    .map(({ rule, tool }) => `${rule} ${tool}`);

test("a tool with no schema, or with annotations alone, has nothing to enforce", async () => {
  const report = await checked(
    serverWith(`server.tool("a", () => say(1));
server.tool("b", process.env.TEXT + "!", () => say(1));
server.tool("c", { title: "C", readOnlyHint: process.env.SAFE === "1" }, () => say(1));
server.registerTool("d", { description: "D" }, () => say(1));`),
  );
  expect(statuses(report)).toEqual({ a: "enforced", b: "enforced", c: "enforced", d: "enforced" });
  expect(report.findings).toEqual([]);
});

test("fields named like keywords or annotations are still fields", async () => {
  const report = await checked(
    serverWith(`server.tool("map", { type: { type: "string" }, properties: { type: "object" } }, (args) => say(args));
server.tool("shape", { title: z.string() }, (args) => say(args));`),
  );
  expect(rules(report).sort()).toEqual(["ignored-schema map", "open-object shape"]);
});

test("tools of a table and of a helper are reported where they are written", async () => {
  const { tools } = await checked(projectOf("tables"));
  expect(tools.map(({ name, file, line }) => `${name} ${file}:${line}`).sort()).toEqual([
    "double src/table.ts:19",
    "find src/server.ts:16",
    "greet src/table.ts:13",
    "shout src/server.ts:15",
  ]);
});

test("other libraries' methods of the same name are not tools", async () => {
  const project = serverWith("", undefined, {
    "editor.js": `import { editor } from "drawing";
editor.registerTool("brush", { inputSchema: { size: { type: "number" } } }, () => {});
navigator.modelContext.registerTool("a", { inputSchema: { size: { type: "number" } } }, () => {});
const box = { tool(name, options, use) { use(name, options); } };
box.tool("hammer", { weight: 3 }, () => {});`,
  });
  expect((await checked(project)).tools).toEqual([]);
});

test("compiled JSON Schema is enforced, and a schema that cannot be read is unresolved", async () => {
  const project = serverWith(
    `import { fromJsonSchema } from "@modelcontextprotocol/server";
import { Remote } from "elsewhere";
const json = { type: "object", properties: { n: { type: "number" } }, required: ["n"], additionalProperties: false };
server.registerTool("a", { inputSchema: fromJsonSchema(json) }, ({ n }) => say(n));
server.registerTool("b", { inputSchema: z.fromJSONSchema(json) }, ({ n }) => say(n));
server.registerTool("c", { inputSchema: Remote }, ({ n }) => say(n));`,
    V2,
  );
  const report = await checked(project);
  expect(statuses(report)).toEqual({ a: "enforced", b: "enforced", c: "unresolved" });
  expect(rules(report)).toEqual(["unresolved-tool c"]);
});

test("a config without a schema is not taken for one because it has a `type`", async () => {
  const project = serverWith(`const tool = { type: "read", description: "Lists all" };
server.registerTool("a", { ...tool, inputSchema: undefined }, () => say(1));`);
  expect(rules(await checked(project))).toEqual([]);
});

test("a subclass, a bundled SDK and a server that is passed in are the SDK's", async () => {
  const call = (name) => `tool("${name}", { n: { type: "number" } }, (args) => args.n);`;
  const project = createProject({
    "subclass.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export class App extends McpServer { setUp() { this.${call("a")} } }`,
    "bundle.js": `var Srv = class { constructor() { this._registeredTools = {}; } tool(name, ...rest) { this._registeredTools[name] = rest; } };
new Srv().${call("b")}`,
    "plugin.ts": `import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export default (server: McpServer) => { server.${call("c")} };`,
    "doubtful.js": `export default (server) => { server.${call("d")} };`,
  });
  const report = await checked(project);
  expect(rules(report).sort()).toEqual([
    "ignored-schema a",
    "ignored-schema b",
    "ignored-schema c",
    "unresolved-tool d",
  ]);
});

test("a wrapper that ends in the SDK's call or in a dispatcher has each tool once", async () => {
  const project = serverWith(
    `const outer = { tool(name, schema, handler) { server.tool("app_" + name, schema, handler); } };
outer.tool("a", { n: { type: "number" } }, (args) => say(args.n));`,
    undefined,
    {
      "low.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const all = [];
const kit = { registerTool(tool, run) { all.push({ tool, run }); } };
kit.registerTool({ name: "b", inputSchema: { type: "object", properties: { n: { type: "number" } } } }, (args) => args.n);
const low = new Server({});
low.setRequestHandler(ListToolsRequestSchema, () => ({ tools: all.map(({ tool }) => tool) }));
low.setRequestHandler(CallToolRequestSchema, (request) => all.find(({ tool }) => tool.name === request.params.name).run(request.params.arguments));`,
    },
  );
  const { tools } = await checked(project);
  expect(tools.map(({ name, framework }) => `${name} ${framework}`).sort()).toEqual([
    "app_a mcp-registration",
    "b mcp-dispatcher",
  ]);
});

test("a helper's default schema is not that of a tool which gives its own", async () => {
  const { findings } = await checked(
    serverWith(`const NONE = z.object({});
const add = (name, inputSchema = NONE) => server.registerTool(name, { inputSchema }, (args) => say(args));
add("own", z.strictObject({ text: z.string() }));`),
  );
  expect(findings.filter(({ severity }) => severity !== "low")).toEqual([]);
});
