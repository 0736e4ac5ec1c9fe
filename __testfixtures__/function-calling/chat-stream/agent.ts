import OpenAI from "openai";
import { tools } from "./definitions.js";
import { countNotes, openNote } from "./notes.js";

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  const calls: { id: string; name: string; text: string }[] = [];
  for await (const chunk of await client.chat.completions.create({ model: "m", messages, tools, stream: true })) {
    for (const delta of chunk.choices[0].delta.tool_calls ?? []) {
      if (delta.id) calls.push({ id: delta.id, name: delta.function?.name ?? "", text: "" });
      calls[delta.index].text += delta.function?.arguments ?? "";
    }
  }
  for (const call of calls) {
    const args = JSON.parse(call.text);
    let result: unknown;
    if (call.name === "open_note") result = openNote(args.noteId, args.view);
    else if (call.name === "count_notes") result = countNotes();
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
  }
  return (await client.chat.completions.create({ model: "m", messages })).choices[0].message.content;
}
