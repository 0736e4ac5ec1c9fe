import { expect, test } from "vitest";
import { fix } from "../../../src/index.js";
import { createProject } from "../../support/project.js";
import { ADD_TOOL, CONNECT, IMPORTS, NEW_MCP_SERVER } from "./support.js";

const TOOL = 'tool("get_note", { note_id: z.string() }, async (args) => say(args))';
const REGISTER_STUB = "const server = { registerTool: vi.fn() };";

test.each([
  ["connection", TOOL, "const server = { tool: (name, shape, handler) => handlers.set(name, handler) };"],
  ["connection", TOOL, "class Fake { tool(name: string, ...rest: unknown[]): void { names.push(name); } }"],
  ["connection", TOOL, "server.tool = jest.fn();"],
  ["connection", TOOL, "const server = sinon.createStubInstance(McpServer);"],
  ["source", TOOL, 'const call = { tool: "get_note" }; const tool = find("get_note"); server.tool("x", () => {});'],
  ["connection", ADD_TOOL, `${REGISTER_STUB} config.inputSchema.note_id.parse("n");`],
  ["connection", ADD_TOOL, `${REGISTER_STUB} expect(Object.keys(config.inputSchema)).toHaveLength(1);`],
  ["source", ADD_TOOL, `${REGISTER_STUB} expect(listed.inputSchema.properties.note_id).toBeDefined();`],
])("%s is chosen for %s, where a test has: %s", async (enforce, call, testCode) => {
  const { root } = createProject({
    "server.js": `${IMPORTS}const server = ${NEW_MCP_SERVER};\nserver.${call};\n${CONNECT}`,
    "server.test.ts": testCode,
  });
  expect((await fix({ cwd: root, dryRun: true })).servers).toMatchObject([{ enforce }]);
});
