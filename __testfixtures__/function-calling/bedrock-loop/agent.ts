import { countNotes, openNote } from "./notes.js";

const toolConfig = {
  tools: [
    {
      toolSpec: {
        name: "open_note",
        inputSchema: {
          json: {
            type: "object",
            properties: { noteId: { type: "string" }, view: { type: "string", enum: ["plain", "html"] } },
            required: ["noteId"],
          },
        },
      },
    },
    { toolSpec: { name: "count_notes", inputSchema: { json: { type: "object", properties: {} } } } },
  ],
};

export async function run(url: string): Promise<string> {
  const messages: object[] = [{ role: "user", content: [{ text: "Go" }] }];
  while (true) {
    const answer = await fetch(url, { method: "POST", body: JSON.stringify({ messages, toolConfig }) });
    const response: any = await answer.json();
    if (response.stopReason !== "tool_use") return response.output.message.content[0].text;
    const results = [];
    for (const block of response.output.message.content) {
      if (!block.toolUse) continue;
      const { name, input, toolUseId } = block.toolUse;
      const json = name === "open_note" ? openNote(input.noteId, input.view) : countNotes();
      results.push({ toolResult: { toolUseId, content: [{ json }] } });
    }
    messages.push(response.output.message, { role: "user", content: results });
  }
}
