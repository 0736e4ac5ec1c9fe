import { expect } from "vitest";

export const IMPORTS = `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
`;

export const NEW_SERVER = `new Server({ name: "notes", version: "1" }, { capabilities: { tools: {} } })`;
export const NEW_MCP_SERVER = `new McpServer({ name: "notes", version: "1" })`;
export const CONNECT = "await server.connect(new StdioServerTransport());\n";
export const ADD_TOOL = `registerTool("get_note", { inputSchema: { note_id: z.string() } }, async (args) => say(args))`;

export const NOTE = { type: "object", properties: { note_id: { type: "string" } }, required: ["note_id"] };
export const LIST = JSON.stringify([{ name: "get_note", inputSchema: NOTE }]);

/** A low-level server. `tools` and `body` are code. */
export const dispatcher = (tools = LIST, body = "return say(args);") => `${IMPORTS}const server = ${NEW_SERVER};
server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: ${tools} }));
server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
  if (name !== "get_note") throw new Error("Unknown tool");
  ${body}
});
${CONNECT}`;

/** A list that only running the server tells. */
export const FROM_ENVIRONMENT = "JSON.parse(process.env.TOOLS)";

export const failingRules = ({ findings }) =>
  [...new Set(findings.filter(({ severity }) => severity !== "low").map(({ rule }) => rule))].sort();

export function edit(project, path, from, to) {
  const text = project.read(path);
  expect(text.replace(from, to)).not.toBe(text);
  project.write(path, text.replace(from, to));
}

/** Starts a server that has `get_note`, and sees that it keeps a good call and refuses two bad ones. */
export async function expectProtected(project, entry = "server.js", env = { TOOLS: LIST }) {
  const { call } = await project.start(entry, env);
  expect(await call("get_note", { note_id: "n1" })).toEqual({ failed: false, text: '{"note_id":"n1"}' });
  expect(await call("get_note", { note_id: "../x" })).toEqual({
    failed: true,
    text: expect.stringContaining("note_id"),
  });
  expect(await call("get_note", { note_id: "n1", sudo: 1 })).toEqual({
    failed: true,
    text: expect.stringContaining("sudo"),
  });
}
