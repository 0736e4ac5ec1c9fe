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

function runTool({ name, input }: Anthropic.ToolUseBlock): string {
  const args = input as Record<string, string>;
  if (name === "count_notes") return JSON.stringify(countNotes());
  if (name === "open_note") return openNote(args.noteId, args.view).text;
  return "Unknown tool";
}

const resultOf = (id: string, content: string) => ({ type: "tool_result" as const, tool_use_id: id, content });

export async function run(baseURL: string): Promise<string> {
  const client = new Anthropic({ baseURL, apiKey: "test" });
  const messages: Anthropic.MessageParam[] = [{ role: "user", content: "Go" }];
  const { content } = await client.messages.create({ model: "m", max_tokens: 9, messages, tools });
  const results = content.filter((block) => block.type === "tool_use").map((block) => resultOf(block.id, runTool(block)));
  messages.push({ role: "assistant", content }, { role: "user", content: results });
  const [last] = (await client.messages.create({ model: "m", max_tokens: 9, messages, tools })).content;
  return last.type === "text" ? last.text : "";
}
