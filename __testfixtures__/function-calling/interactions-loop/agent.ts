import { openNote } from "./notes.js";

const tools = [
  {
    type: "function",
    name: "open_note",
    parameters: {
      type: "object",
      properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
      required: ["noteId"],
    },
  },
];

export async function run(url: string): Promise<string> {
  const create = async (input: unknown): Promise<any> =>
    (await fetch(url, { method: "POST", body: JSON.stringify({ model: "m", input, tools }) })).json();
  const interaction = await create("Go");
  const results = [];
  for (const step of interaction.steps) {
    if (step.type === "function_call" && step.name === "open_note") {
      const result = openNote(step.arguments.noteId, step.arguments.view).text;
      results.push({ type: "function_result", name: step.name, call_id: step.id, result });
    }
  }
  await create(results);
  return "done";
}
