import { expect, test } from "vitest";
import { createProject, STACKS } from "../../support/project.js";
import {
  ADD_TOOL,
  CONNECT,
  dispatcher,
  expectProtected,
  FROM_ENVIRONMENT,
  IMPORTS,
  LIST,
  NEW_MCP_SERVER,
} from "./support.js";

/** Guards a project's servers, and sees that `check` then passes and that a second fix has nothing to do. */
function guard(project, ...flags) {
  const report = project.report("fix", "--enforce", "connection", ...flags);
  expect(report.errors).toEqual([]);
  expect(new Set(report.servers.map((server) => server.guard))).toEqual(new Set(["refusing"]));
  expect(project.report("fix")).toMatchObject({ exitCode: 0, changes: [] });
  return report;
}

function install(project, name, code) {
  project.write(`node_modules/${name}/package.json`, JSON.stringify({ name, version: "1.0.0", type: "module" }));
  project.write(`node_modules/${name}/index.js`, code);
}

const HANDLERS = `setRequestHandler(ListToolsRequestSchema, async () => ({ tools: ${LIST} }));
    this.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      if (params.name === "get_note") return say(params.arguments);
      throw new Error("Unknown tool");
    })`;

test.each([
  ["an McpServer", `const server = ${NEW_MCP_SERVER};\nserver.${ADD_TOOL};\n${CONNECT}`],
  [
    "a subclass",
    `class Notes extends McpServer { constructor() { super({ name: "n", version: "1" }); this.${ADD_TOOL}; } }
const server = new Notes();\n${CONNECT}`,
  ],
  [
    "a subclass that calls its base's connect",
    `class Notes extends Server {
  constructor() {
    super({ name: "n", version: "1" }, { capabilities: { tools: {} } });
    this.${HANDLERS};
  }
  start() { return super.connect(new StdioServerTransport()); }
}
await new Notes().start();`,
  ],
  [
    "a class that holds its server",
    `class App { server = ${NEW_MCP_SERVER}; init() { this.server.${ADD_TOOL}; return this.server; } }
const server = new App().init();\n${CONNECT}`,
  ],
  [
    "a server that is imported late, under a taken name",
    `const guardTools = 1;
async function main() {
  const { McpServer: Late } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const server = new Late({ name: "n", version: "1" });
  server.${ADD_TOOL};
  ${CONNECT}}
await main();`,
  ],
])("%s", async (_, code) => {
  const project = createProject({ "server.js": IMPORTS + code });
  guard(project);
  await expectProtected(project);
});

test.each(["SDK 0.6, Zod 3.22", "SDK 1.17, Zod 3.25"])("a list that is made at run time, on %s", async (stack) => {
  const code = dispatcher(FROM_ENVIRONMENT).replace(/^import \{ McpServer.*\n/m, "");
  const project = createProject({ "server.js": code }, { dependencies: STACKS[stack] });
  expect(guard(project).servers).toMatchObject([{ hasUnreadTools: true }]);
  await expectProtected(project);
});

test("a server whose class comes through a barrel", async () => {
  const project = createProject({
    "sdk.js": 'export { McpServer as Base } from "@modelcontextprotocol/sdk/server/mcp.js";',
    "server.js": `import { Base } from "./sdk.js";\n${IMPORTS}const info = { name: "n", version: "1" };
const server = new Base(info);\nserver.${ADD_TOOL};\n${CONNECT}`,
  });
  guard(project);
  await expectProtected(project);
});

test("CommonJS with CRLF", async () => {
  const code = dispatcher()
    .replace(/^import (.*) from (".*");$/gm, "const $1 = require($2);")
    .replace("await server", "server");
  const project = createProject({ "server.cjs": code.replaceAll("\n", "\r\n") });
  guard(project);
  expect(project.read("server.cjs") + project.read("toolstrict-guard.cjs")).not.toMatch(/[^\r]\n/);
  await expectProtected(project, "server.cjs");
});

test("TypeScript servers in two folders share one module, which compiles", async () => {
  const make = `${IMPORTS.replace("(value)", "(value: unknown)").replace('type: "text"', 'type: "text" as const')}
const server = ${NEW_MCP_SERVER};\nserver.${ADD_TOOL};\n${CONNECT}`;
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", outDir: "built", skipLibCheck: true };
  const project = createProject({
    "src/stdio/main.ts": make,
    "src/other/main.ts": make,
    "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, rootDir: "src" }, include: ["src"] }),
  });
  const { changes, install: commands } = guard(project);
  expect(changes.filter(({ created }) => created).map(({ file }) => file)).toEqual(["src/toolstrict-guard.ts"]);
  expect(commands).toMatchObject([{ command: "npm install" }]);
  expect(JSON.parse(project.read("package.json")).dependencies).toHaveProperty("@cfworker/json-schema");
  expect(project.typeErrors("-p", ".")).toBe("");
  await expectProtected(project, "built/stdio/main.js");
});

test("a bundle's own copy of the SDK, minified", async () => {
  const { build } = await import("esbuild");
  const project = createProject({
    "entry.js": `${IMPORTS}const server = ${NEW_MCP_SERVER};\nserver.${ADD_TOOL};\n${CONNECT}`,
  });
  const options = { absWorkingDir: project.root, entryPoints: ["entry.js"], outfile: "server.js" };
  await build({ ...options, bundle: true, minify: true, format: "esm", platform: "node" });
  project.write("entry.js", "");
  expect(project.report("fix", "--enforce", "connection").servers).toMatchObject([{ guard: "refusing" }]);
  await expectProtected(project);
});

const KIT = `${IMPORTS}export function makeServer() { const server = ${NEW_MCP_SERVER}; server.${ADD_TOOL}; return server; }
export const makeLater = async () => makeServer();
export const makeParts = () => ({ server: makeServer() });
export const serve = (transport) => makeServer().connect(transport);`;

test.each([
  ["what a factory returns", `const server = kit.makeServer();\n${CONNECT}`, "guardTools(kit.makeServer())"],
  ["what it promises", `try { const server = await kit.makeLater();\n${CONNECT}} finally {}`, "guardTools(await kit"],
  ["a part of what it returns", `const { server } = kit.makeParts();\n${CONNECT}`, "guardTools(server).connect"],
  ["the transport that it is handed", "await kit.serve(new StdioServerTransport());", "guardTools(new StdioServer"],
])("a dependency builds the server: %s", async (_, code, wrapped) => {
  const project = createProject({ "server.js": `import * as kit from "notes-kit";\n${IMPORTS}${code}` });
  install(project, "notes-kit", KIT);
  expect(project.report("check").exitCode).toBe(1);
  guard(project);
  expect(project.read("server.js")).toContain(wrapped);
  await expectProtected(project);
});

test("a dependency's server that SDK 2 serves", async () => {
  const code = `import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { makeServer } from "notes-kit";
const create = () => makeServer();
serveStdio(() => create());`;
  const project = createProject({ "server.js": code }, { dependencies: STACKS["SDK 2, Zod 4"] });
  const imports = `import { McpServer } from "@modelcontextprotocol/server";\n${IMPORTS.replace(/^.*\/sdk\/.*\n/gm, "")}`;
  install(project, "notes-kit", KIT.replace(IMPORTS, imports));
  guard(project);
  await expectProtected(project);
});

// These stand in for the frameworks, with the real SDK under the part of their API that the edit relies on.

test("FastMCP, which makes a session for each client", async () => {
  const project = createProject({
    "server.js": `import { FastMCP } from "fastmcp";
import { z } from "zod";
const server = new FastMCP({ name: "notes", version: "1.0.0" });
server.addTool({ name: "get_note", parameters: z.object({ note_id: z.string() }), execute: async (args) => args });
await server.start();`,
  });
  install(
    project,
    "fastmcp",
    `${IMPORTS}export class FastMCPSession {
  #server = ${NEW_MCP_SERVER};
  constructor(tool) { this.#server.registerTool(tool.name, { inputSchema: tool.parameters }, async (args) => say(await tool.execute(args))); }
  connect(transport) { return this.#server.connect(transport); }
}
export class FastMCP { addTool(tool) { this.tool = tool; } start() { return new FastMCPSession(this.tool).connect(new StdioServerTransport()); } }`,
  );
  guard(project);
  await expectProtected(project);
});

test.each([
  ["a function", `(server) => {\n  server.${ADD_TOOL};\n}`],
  ["a function of another file", "addTools"],
])("mcp-handler, which hands each server to %s", async (_, given) => {
  const project = createProject({
    "server.js": `import { createMcpHandler } from "mcp-handler";\nimport { addTools } from "./tools.js";\n${IMPORTS}await createMcpHandler(${given});`,
    "tools.js": `${IMPORTS}export const addTools = (server) => ${given === "addTools" ? `server.${ADD_TOOL}` : "server"};`,
  });
  const standIn = `export async function createMcpHandler(init) { const server = ${NEW_MCP_SERVER}; init(server); ${CONNECT}}`;
  install(project, "mcp-handler", IMPORTS + standIn);
  guard(project);
  await expectProtected(project);
});

test("Cloudflare's McpAgent, which connects the server in its field", async () => {
  const project = createProject({
    "server.js": `import { McpAgent } from "agents/mcp";\n${IMPORTS}export class Notes extends McpAgent {
  server = ${NEW_MCP_SERVER};
  async init() { this.server.${ADD_TOOL}; }
}
export default await Notes.serve("/mcp");`,
  });
  const serve = `const agent = new this(); await agent.init(); const { server } = agent; ${CONNECT}`;
  install(project, "agents", `${IMPORTS}export class McpAgent { static async serve() { ${serve} } }`);
  project.write("node_modules/agents/package.json", '{ "type": "module", "exports": { "./mcp": "./index.js" } }');
  guard(project);
  await expectProtected(project);
});
