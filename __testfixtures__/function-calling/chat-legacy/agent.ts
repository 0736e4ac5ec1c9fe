import OpenAI from "openai";
import { openNote } from "./notes.js";

const parameters = {
  type: "object" as const,
  properties: { noteId: { type: "string" as const }, view: { type: "string" as const, enum: ["plain", "html"] } },
  required: ["noteId"],
};

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  const functions = [{ name: "open_note", parameters }];
  const { message } = (await client.chat.completions.create({ model: "m", messages, functions })).choices[0];
  if (!message.function_call) return message.content;
  const { noteId, view } = JSON.parse(message.function_call.arguments);
  const note = openNote(noteId, view);
  messages.push(message, { role: "function", name: "open_note", content: JSON.stringify(note) });
  return (await client.chat.completions.create({ model: "m", messages })).choices[0].message.content;
}
