import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { parseToolInput } from "./server.schemas.js";

const tools = [
  {
    name: "open_note",
    description: "Show one note",
    inputSchema: {
      type: "object",
      properties: {
        noteId: { type: "string" },
        view: { type: "string", enum: ["plain", "html"] },
      },
      required: ["noteId"],
      additionalProperties: false,
    },
  },
];

function openNote(noteId, view = "plain") {
  return { content: [{ type: "text", text: `Note ${noteId} as ${view}` }] };
}

const server = new Server({ name: "notes", version: "1.0.0" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));

server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const { name, arguments: args } = request.params;
  const input = parseToolInput(name, args);
  if (!input.success) return input.refusal;
  const validated = input.data;
  switch (name) {
    case "open_note":
      return openNote(validated.noteId, validated.view);
    default:
      throw new Error(`Unknown tool: ${name}`);
  }
});

await server.connect(new StdioServerTransport());
