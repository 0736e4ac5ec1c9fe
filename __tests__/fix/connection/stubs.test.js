import { expect, test } from "vitest";
import { fix } from "../../../src/index.js";
import { createProject } from "../../support/project.js";
import { ADD_TOOL, CONNECT, IMPORTS, NEW_MCP_SERVER } from "./support.js";

const TOOL = 'tool("get_note", { note_id: z.string() }, async (args) => say(args))';
const REGISTER_STUB = "const server = { registerTool: vi.fn() };";

test.each([
  ["stays", TOOL, "const server = { tool: (name, shape, handler) => handlers.set(name, handler) };"],
  ["stays", TOOL, "class Fake { tool(name: string, ...rest: unknown[]): void { names.push(name); } }"],
  ["stays", TOOL, "server.tool = jest.fn();"],
  ["stays", TOOL, "const server = sinon.createStubInstance(McpServer);"],
  [
    "is rewritten",
    TOOL,
    'const call = { tool: "get_note" }; const tool = find("get_note"); server.tool("x", () => {});',
  ],
  ["stays", ADD_TOOL, `${REGISTER_STUB} config.inputSchema.note_id.parse("n");`],
  ["stays", ADD_TOOL, `${REGISTER_STUB} expect(Object.keys(config.inputSchema)).toHaveLength(1);`],
  ["is rewritten", ADD_TOOL, `${REGISTER_STUB} expect(listed.inputSchema.properties.note_id).toBeDefined();`],
])("the call %s: %s, where a test has: %s", async (outcome, call, testCode) => {
  const { root, read } = createProject({
    "server.js": `${IMPORTS}const server = ${NEW_MCP_SERVER};\nserver.${call};\n${CONNECT}`,
    "server.test.ts": testCode,
  });
  await fix({ cwd: root });
  expect(read("server.js").includes("refuseUnknownKeys(server)")).toBe(outcome === "stays");
});
