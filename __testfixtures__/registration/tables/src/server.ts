import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { rows, say } from "./table.js";

const server = new McpServer({ name: "tables", version: "1.0.0" });

for (const row of rows) {
  server.registerTool(row.name, { description: row.description, inputSchema: row.schema as any }, row.run);
}

function add(name: string, inputSchema: object, answer: (args: any) => string) {
  return server.registerTool(name, { inputSchema: inputSchema as any }, async (args: any) => say(answer(args)));
}

add("shout", { word: { type: "string", minLength: 2 } }, ({ word }) => word.toUpperCase());
add("find", { userId: { type: "string" } }, (args) => `user ${args.userId}`);

await server.connect(new StdioServerTransport());
