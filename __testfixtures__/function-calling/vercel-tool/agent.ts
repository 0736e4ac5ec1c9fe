import { generateText, jsonSchema, stepCountIs, tool, type LanguageModel } from "ai";
import { openNote } from "./notes.js";

const opener = tool({
  inputSchema: jsonSchema<{ noteId: string; view?: string }>({
    type: "object",
    properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
    required: ["noteId"],
  }),
  execute: async ({ noteId, view }) => openNote(noteId, view),
});

export async function run(model: LanguageModel): Promise<string> {
  return (await generateText({ model, prompt: "Go", tools: { open_note: opener }, stopWhen: stepCountIs(3) })).text;
}
