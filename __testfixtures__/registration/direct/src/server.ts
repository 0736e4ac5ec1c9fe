import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { renameSchema, VERSION } from "./schemas.js";

const server = new McpServer({ name: "shelf", version: VERSION });
const say = (text: string) => ({ content: [{ type: "text" as const, text }] });

const COVERS = ["hard", "soft"] as const;
const text = (description: string) => ({ type: "string", description });

// What a reader can ask for.
const lendSchema = {
  bookId: text("The book"),
  cover: { type: "string", enum: COVERS, optional: true },
};

server.registerTool(
  "lend",
  {
    title: "Lend",
    description: "Lends a book",
    inputSchema: lendSchema as any,
    annotations: { destructiveHint: false },
  },
  async (args: unknown) => {
    const { bookId, cover } = args as { bookId: string; cover?: "hard" | "soft" };
    const validated = [1].map((args) => args + 1);
    return say(`${bookId} ${cover} ${validated} ${JSON.stringify({ args })}`);
  },
);

async function rename(args: { from: string; to: string; force?: boolean }) {
  return say(`${args.from}>${args.to}`);
}

server.registerTool("rename", { inputSchema: renameSchema as any }, rename as any);

const shared = async (args: { shelfId: string }) => say(args.shelfId);

function addShelves() {
  const dust = server.registerTool("dust", { inputSchema: { shelfId: { type: "string" } } as any }, shared as any);
  dust.enable();
  server.registerTool("empty", { inputSchema: { shelfId: { type: "string" } } as any }, shared as any);
}
addShelves();

server.registerTool(
  "count",
  { inputSchema: { type: "object", properties: { tag: { type: "string" }, limit: { type: "integer" } } } as any },
  async ({ tag, limit = 10 }: any) => {
    tag ??= "all";
    return say(`${tag} ${limit}`);
  },
);

server.registerTool("pad", { inputSchema: { word: { type: "string" } } as any }, async (args: any) => {
  args = { word: `${args.word}!` };
  return say(args.word);
});

await server.connect(new StdioServerTransport());
