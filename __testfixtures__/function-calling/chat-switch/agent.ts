import OpenAI from "openai";
import { tools } from "./definitions.js";
import { countNotes, openNote } from "./notes.js";

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  for (let turn = 0; turn < 50; turn++) {
    const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
    messages.push(message);
    if (!message.tool_calls) return message.content;
    for (const call of message.tool_calls) {
      if (call.type !== "function") continue;
      const args = JSON.parse(call.function.arguments);
      let result;
      switch (call.function.name) {
        case "open_note":
          result = openNote(args.noteId, args.view);
          break;
        case "count_notes":
          result = countNotes();
          break;
      }
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    }
  }
  return null;
}
