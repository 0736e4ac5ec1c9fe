import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "office", version: "1" }, { capabilities: { tools: {} } });
const say = (text) => ({ content: [{ type: "text", text }] });
const tool = (name, properties, required) => ({ name, inputSchema: { type: "object", properties, required } });

// Stand-ins that answer with what they were asked to do.
const database = new Proxy({}, { get: () => (sql) => sql });
const mailer = new Proxy({}, { get: () => (message) => JSON.stringify(message) });
const settings = { editor: { theme: "light" } };

function mergeInto(target, source) {
  for (const key of Object.keys(source)) {
    if (typeof source[key] === "object" && target[key]) mergeInto(target[key], source[key]);
    else target[key] = source[key];
  }
}

const tools = [
  tool("read_note", { file: { type: "string" } }, ["file"]),
  tool("invite", { role: { type: "string", enum: ["viewer", "editor"] } }, ["role"]),
  tool("configure", { changes: { type: "object" } }, ["changes"]),
  tool("clean_up", { mode: { type: "string", enum: ["preview", "archive", "erase"] } }, ["mode"]),
  tool("find_order", { id: { type: ["string", "number"] } }, ["id"]),
  tool("close_account", { confirm: { type: ["boolean", "string"] } }, ["confirm"]),
  tool("send_report", { subject: { type: "string" } }, ["subject"]),
];

server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async (request) => {
  const args = request.params.arguments;
  switch (request.params.name) {
    case "read_note":
      return say(readFileSync(join("notes", args.file), "utf8"));
    case "invite":
      return say(`invited as ${args.role}`);
    case "configure":
      mergeInto(settings, args.changes);
      return say(`${settings.editor.theme}, admin: ${{}.isAdmin === true}`);
    case "clean_up":
      if (args.mode === "preview") return say("nothing changed");
      if (args.mode === "archive") return say("archived");
      return say("erased");
    case "find_order":
      return say(database.query(`SELECT * FROM orders WHERE id = ${args.id}`));
    case "close_account":
      return say(args.confirm ? "closed" : "kept");
    case "send_report":
      return say(mailer.send({ to: "team@example.com", ...args }));
    default:
      throw new Error("No such tool");
  }
});

await server.connect(new StdioServerTransport());
