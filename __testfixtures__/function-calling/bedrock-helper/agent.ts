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

function runTool(name: string, input: any): string {
  switch (name) {
    case "open_note":
      return openNote(input.noteId, input.view).text;
    case "count_notes":
      return String(countNotes().count);
    default:
      return "No such tool";
  }
}

export async function run(url: string): Promise<string> {
  const messages: object[] = [{ role: "user", content: [{ text: "Go" }] }];
  while (true) {
    const answer = await fetch(url, { method: "POST", body: JSON.stringify({ messages, toolConfig }) });
    const response: any = await answer.json();
    if (response.stopReason !== "tool_use") return response.output.message.content[0].text;
    const calls = response.output.message.content.filter((block: any) => block.toolUse);
    const results = calls.map(({ toolUse }: any) => ({
      toolResult: { toolUseId: toolUse.toolUseId, content: [{ text: runTool(toolUse.name, toolUse.input) }] },
    }));
    messages.push(response.output.message, { role: "user", content: results });
  }
}
