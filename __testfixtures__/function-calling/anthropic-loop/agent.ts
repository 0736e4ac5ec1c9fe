import Anthropic from "@anthropic-ai/sdk";
import { countNotes, openNote } from "./notes.js";

const tools: Anthropic.Tool[] = [
  {
    name: "open_note",
    input_schema: {
      type: "object",
      properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
      required: ["noteId"],
    },
  },
  { name: "count_notes", input_schema: { type: "object", properties: {} } },
];

export async function run(baseURL: string): Promise<string> {
  const client = new Anthropic({ baseURL, apiKey: "test" });
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: "Go" }];
  while (true) {
    const response = await client.messages.create({ model: "m", max_tokens: 9, messages, tools });
    if (response.content[0].type === "text") return response.content[0].text;
    const results: Anthropic.ToolResultBlockParam[] = [];
    for (const block of response.content) {
      if (block.type !== "tool_use") continue;
      let content = "";
      if (block.name === "open_note") {
        const { noteId, view } = block.input as { noteId: string; view?: string };
        content = openNote(noteId, view).text;
      } else if (block.name === "count_notes") {
        content = JSON.stringify(countNotes());
      }
      results.push({ type: "tool_result", tool_use_id: block.id, content });
    }
    messages.push({ role: "assistant", content: response.content }, { role: "user", content: results });
  }
}
