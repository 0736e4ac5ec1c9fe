import OpenAI from "openai";
import { tools } from "./definitions.js";
import { countNotes, openNote } from "./notes.js";

function execute(name: string, args: Record<string, string>): object {
  if (name === "open_note") return openNote(args.noteId, args.view);
  if (name === "count_notes") return countNotes();
  throw new Error("Unknown tool");
}

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
  messages.push(message);
  for (const call of message.tool_calls ?? []) {
    if (call.type !== "function") continue;
    let content: string;
    try {
      content = JSON.stringify(execute(call.function.name, JSON.parse(call.function.arguments)));
    } catch (error) {
      content = (error as Error).message;
    }
    messages.push({ role: "tool", tool_call_id: call.id, content });
  }
  return (await client.chat.completions.create({ model: "m", messages })).choices[0].message.content;
}
