import type OpenAI from "openai";

export const tools: OpenAI.ChatCompletionTool[] = [
  {
    type: "function",
    function: {
      name: "open_note",
      parameters: {
        type: "object",
        properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
        required: ["noteId"],
      },
    },
  },
  { type: "function", function: { name: "count_notes", description: "Counts the notes" } },
];
