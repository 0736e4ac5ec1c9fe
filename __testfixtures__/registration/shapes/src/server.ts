import { McpServer, type ToolCallback } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "shapes", version: "1.0.0" });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

server.tool(
  "open",
  "Opens a note",
  {
    // Not a path.
    noteId: z.string().describe(`Which
      note`),
    page: z.object({ size: z.number() }).optional(),
  },
  { readOnlyHint: true },
  async ({ noteId }) => say(noteId),
);

const wordShape = { word: z.string() };
const echo = server.tool("echo", wordShape, async ({ word }) => say(word));
echo.enable();

const Sum = z.object({ a: z.number() });
server.registerTool("sum", { title: "Sum", inputSchema: Sum.shape }, async ({ a }) => say(String(a + 1)));

server.registerTool("ping", { inputSchema: {} }, async () => say("pong"));
server.tool("bare", "Takes nothing", { readOnlyHint: true }, async () => say("bare"));

function add<Shape extends z.ZodRawShape>(name: string, shape: Shape, handler: ToolCallback<Shape>) {
  server.tool(name, shape, handler);
}
add("twice", { n: z.number() }, async ({ n }) => say(String(n * 2)));

await server.connect(new StdioServerTransport());
