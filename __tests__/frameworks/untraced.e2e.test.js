import { expect, test } from "vitest";
import { check, fix } from "../../src/index.js";
import { createProject } from "../support/project.js";

const HIGH_LEVEL = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "a", version: "1" });
`;
const STRICT_TOOL = 'server.registerTool("now", { inputSchema: z.strictObject({}) }, () => ({ content: [] }));\n';

const projectOf = (files) => createProject(typeof files === "string" ? { "main.ts": files } : files);
const checked = (files) => check({ cwd: projectOf(files).root, paths: [] });
const unresolved = ({ findings }) =>
  findings.filter(({ rule }) => rule === "unresolved-tool").map(({ message }) => message);

test.each([
  ["@mastra/core", 'import { createTool as make } from "@mastra/core/tools";\nexport default make(globalThis.a);'],
  [
    "@mastra/core",
    'const tools_1 = require("@mastra/core/tools");\nexports.a = (0, tools_1.createTool)(require("elsewhere"));',
  ],
  ["mcp-framework", 'import { MCPServer } from "mcp-framework";\nnew MCPServer().start();'],
  ["@nestjs-mcp/server", 'import { Tool } from "@nestjs-mcp/server";\nclass A {\n  @Tool({ name: "a" })\n  a() {}\n}'],
  ["llamaindex", 'import { FunctionTool } from "llamaindex";\nexport const a = () => FunctionTool.from(run, {});'],
  ["xmcp", 'import { type ToolMetadata } from "xmcp";\nexport const metadata: ToolMetadata = load();'],
  ["tiny-mcp-kit", 'import { defineTool } from "tiny-mcp-kit";\ndefineTool({ name: "a", handler: () => 1 });'],
  ["mcp-lite", 'import { McpServer } from "jsr:mcp-lite";\nnew McpServer({}).tool("a", { handler: () => 1 });'],
  ["litemcp", 'async function main() {\n  const { LiteMCP } = await import("litemcp");\n  fill(new LiteMCP("a"));\n}'],
  [
    "genkit",
    {
      "ai.ts": 'import { genkit } from "genkit";\nexport const ai = genkit({});',
      "main.ts":
        'import { ai } from "./ai.js";\nimport { options } from "elsewhere";\nai.defineTool(options, () => 1);',
    },
  ],
  ["ai", 'import { tool } from "ai";\nimport { options } from "elsewhere";\nexport const a = tool(options);'],
  ["agents", 'import { McpAgent } from "npm:agents@0.2.0/mcp";\nexport class A extends McpAgent {}'],
  ["@modelcontextprotocol/sdk", `${HIGH_LEVEL}export default server;`],
  [
    "@modelcontextprotocol/sdk",
    'import { Server } from "@modelcontextprotocol/sdk/server/index.js";\nexport class ToolHost extends Server {}',
  ],
  [
    "@modelcontextprotocol/sdk",
    `import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { build } from "elsewhere";
await build().connect(new StdioServerTransport());`,
  ],
])("a use of %s with no tool traced to it fails the check (%#)", async (library, files) => {
  const report = await checked(files);
  expect(unresolved(report)).toEqual([expect.stringContaining(`\`${library}\``)]);
  expect(report.exitCode).toBe(1);
});

test.each([
  ["a dependency", 'import { addGitTools } from "elsewhere";\naddGitTools(server);', "`addGitTools`"],
  ["a plugin", "for (const path of process.argv) (await import(path)).setup(server);", "handed to"],
  ["a spread", 'import { parts } from "elsewhere";\nserver.tool(...parts);', "this call registers"],
  [
    "a list",
    'import { all } from "elsewhere";\nfor (const t of all) server.registerTool(t.name, t.config, t.run);',
    "this call registers",
  ],
  ["a stranger's server", 'import { app } from "elsewhere";\napp.tool("b", {}, () => 1);', "`app.tool`"],
])("tools that come from %s are a finding beside those that were found", async (_, code, message) => {
  const report = await checked(HIGH_LEVEL + STRICT_TOOL + code);
  expect(report.tools.map(({ name }) => name)).toEqual(["now"]);
  expect(unresolved(report)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ["a client", 'import { Client } from "@modelcontextprotocol/sdk/client/index.js";\nnew Client({}).listTools();'],
  ["a type", 'import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\nlet server: McpServer;'],
  ["resources and prompts", `${HIGH_LEVEL}server.registerResource("a", "a://b", {}, read);\nserver.prompt("b", ask);`],
  ["a library's other parts", 'import { generateText } from "ai";\nconst tool = () => generateText({});\ntool();'],
  ["another Server", `import { Server } from "ws";\nimport type { McpServer } from "tmcp";\nnew Server({});`],
  ["a traced server", `${HIGH_LEVEL + STRICT_TOOL}import { instrument } from "tracer";\ninstrument(server);`],
  ["a test's server", { "main.ts": "export {};", "main.test.ts": HIGH_LEVEL }],
])("there is no finding for %s", async (_, files) => {
  expect(await checked(files)).toMatchObject({ findings: [], exitCode: 0 });
});

test("every caller of a wrapper counts, though nothing calls the callers", async () => {
  const names = ["a", "b", "c", "d", "e", "f"];
  const report = await checked(`${HIGH_LEVEL}
const add = (name) => server.registerTool(name, { inputSchema: z.strictObject({}) }, () => ({ content: [] }));
${names.map((name) => `export const ${name} = () => add("${name}");`).join("\n")}`);
  expect(report.tools.map(({ name }) => name)).toEqual(names);
});

test("an override that calls `super` is entered through its real callers", async () => {
  const report = await checked(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
class Logged extends McpServer {
  registerTool(name, config, run) {
    return super.registerTool(name, config, run);
  }
}
export function main() {
  const server = new Logged({ name: "a", version: "1" });
  ${STRICT_TOOL}
}`);
  expect([report.tools.map(({ name }) => name), unresolved(report)]).toEqual([["now"], []]);
});

test("a server that a tracer wraps keeps its tools, and its `tool` calls keep their form", async () => {
  const source = `${HIGH_LEVEL}import { wrapServer } from "tracer";
const traced = wrapServer(server);
traced.registerTool("a", { inputSchema: { n: z.number() } }, ({ n }) => n);
traced.tool("b", { n: z.number() }, ({ n }) => n);`;
  const project = projectOf(source);
  const { tools } = await fix({ cwd: project.root, enforce: "source" });
  expect(tools).toMatchObject([
    { name: "a", strict: true },
    { name: "b", strict: true },
  ]);
  expect(project.read("main.ts")).toContain('traced.tool("b", { n: z.number() }');
  expect(project.read("main.ts")).toContain("refuseUnknownKeys(server)");
});

test("a `server` that nothing declares is taken for the SDK's where the package depends on it", async () => {
  const code = 'server.tool("a", { n: { type: "number" } }, ({ n }) => n);\n';
  const { findings } = await checked(code);
  expect(findings.find(({ rule }) => rule === "ignored-schema")).toMatchObject({ tool: "a", fixable: true });
  const { root } = createProject({ "main.js": code }, { dependencies: {} });
  expect((await check({ cwd: root, paths: [] })).tools).toMatchObject([{ name: "a", status: "unresolved" }]);
});

const forDeno = (
  version,
  schema,
) => `import { McpServer } from "npm:@modelcontextprotocol/sdk@${version}/server/mcp.js";
import { z } from "npm:zod@^3.25.1";
new McpServer({ name: "a", version: "1" }).tool("a", ${schema}, ({ n }) => n);
`;

test.each([
  ["1.30.0", ".registerTool("],
  ["~1.12", ".inputSchema = "],
])("the version in an `npm:` specifier, %s, decides the fix", async (version, expected) => {
  const project = createProject({ "main.ts": forDeno(version, "{ n: z.number() }") }, { dependencies: {} });
  await fix({ cwd: project.root, paths: [] });
  expect(project.read("main.ts")).toContain(expected);
  expect(project.read("package.json")).not.toContain("zod");
});

test("no bare import of Zod is written where it would not resolve", async () => {
  const project = createProject({ "main.ts": forDeno("1.30.0", '{ n: { type: "number" } }') }, { dependencies: {} });
  const { changes, findings } = await fix({ cwd: project.root, paths: [] });
  expect(changes).toEqual([]);
  expect(findings.find(({ rule }) => rule === "ignored-schema").advice).toContain("deno.json");
});

test("a subclass of the low-level Server is guarded", async () => {
  const project = projectOf({
    "main.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
class Base extends Server {}
class Doubler extends Base {
  start() {
    const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    this.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "double", inputSchema }] }));
    this.setRequestHandler(CallToolRequestSchema, (request) => {
      return { content: [{ type: "text", text: String(request.params.arguments.n * 2) }] };
    });
    return this.connect(new StdioServerTransport());
  }
}
await new Doubler({ name: "a", version: "1" }, { capabilities: { tools: {} } }).start();
`,
  });
  expect(project.report("fix").tools).toMatchObject([{ name: "double", status: "enforced" }]);
  const server = await project.start("main.js");
  expect(await server.call("double", { n: 2 })).toEqual({ failed: false, text: "4" });
  expect(await server.call("double", { n: [] })).toMatchObject({ failed: true, text: expect.stringContaining("n") });
});
