import OpenAI from "openai";
import { openNote } from "./notes.js";

const parameters = {
  type: "object" as const,
  properties: { noteId: { type: "string" as const }, view: { type: "string" as const, enum: ["plain", "html"] } },
  required: ["noteId"],
};

function open(text: string) {
  const { noteId, view } = JSON.parse(text);
  return openNote(noteId, view);
}

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  const tool = { name: "open_note", description: "Opens a note", parameters, function: open };
  return client.chat.completions.runTools({ model: "m", messages, tools: [{ type: "function", function: tool }] }).finalContent();
}
