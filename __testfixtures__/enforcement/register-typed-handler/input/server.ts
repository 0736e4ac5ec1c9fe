import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { lend } from "library";

const server = new McpServer({ name: "library", version: "1" });

server.registerTool(
  "lend",
  { inputSchema: { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"] } as any },
  async (args: unknown) => {
    return lend((args as { title: "Emma" | "Kim" }).title);
  },
);
