import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { openNote } from "./notes.js";

const open = betaTool({
  name: "open_note",
  description: "Opens a note",
  inputSchema: {
    type: "object",
    properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
    required: ["noteId"],
  },
  run: (args) => openNote(args.noteId, args.view).text,
});

export async function run(baseURL: string): Promise<string> {
  const client = new Anthropic({ baseURL, apiKey: "test" });
  const messages = [{ role: "user" as const, content: "Go" }];
  const [last] = (await client.beta.messages.toolRunner({ model: "m", max_tokens: 9, messages, tools: [open] })).content;
  return last.type === "text" ? last.text : "";
}
