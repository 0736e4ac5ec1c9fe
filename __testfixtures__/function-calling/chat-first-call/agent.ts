import OpenAI from "openai";
import { tools } from "./definitions.js";
import { countNotes, openNote } from "./notes.js";

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  const first = await client.chat.completions.create({ model: "m", messages, tools });
  const call = first.choices[0].message.tool_calls?.[0];
  if (call?.type === "function") {
    const args = JSON.parse(call.function.arguments);
    let result = "";
    if (call.function.name === "open_note") {
      result = openNote(args.noteId, args.view).text;
    } else if (call.function.name === "count_notes") {
      result = String(countNotes().count);
    }
    messages.push(first.choices[0].message);
    messages.push({ role: "tool", tool_call_id: call.id, content: result });
  }
  const second = await client.chat.completions.create({ model: "m", messages });
  return second.choices[0].message.content;
}
