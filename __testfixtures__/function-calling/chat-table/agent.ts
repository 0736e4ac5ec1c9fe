import OpenAI from "openai";
import { tools } from "./definitions.js";
import { countNotes, openNote } from "./notes.js";

const handlers: Record<string, (args: any) => unknown> = {
  open_note: ({ noteId, view }) => openNote(noteId, view),
  count_notes: countNotes,
};

export async function run(baseURL: string): Promise<string | null> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: "Go" }];
  while (true) {
    const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
    const calls = message.tool_calls?.filter((call) => call.type === "function") ?? [];
    if (calls.length === 0) return message.content;
    const results = await Promise.all(
      calls.map(async ({ id, function: { name, arguments: text } }) => {
        const result = await handlers[name](JSON.parse(text || "{}"));
        return { role: "tool" as const, tool_call_id: id, content: JSON.stringify(result) };
      }),
    );
    messages.push(message, ...results);
  }
}
