import { GoogleGenAI, Type, type FunctionDeclaration, type Part } from "@google/genai";
import { countNotes, openNote } from "./notes.js";

const functionDeclarations: FunctionDeclaration[] = [
  {
    name: "open_note",
    parameters: {
      type: Type.OBJECT,
      properties: {
        noteId: { type: Type.STRING, maxLength: "40" },
        view: { type: Type.STRING, enum: ["plain", "html"], nullable: true },
      },
      required: ["noteId"],
    },
  },
  { name: "count_notes", parametersJsonSchema: { type: "object", properties: { folder: { type: "string" } } } },
];

export async function run(baseUrl: string): Promise<string | undefined> {
  const client = new GoogleGenAI({ apiKey: "test", vertexai: false, httpOptions: { baseUrl } });
  const chat = client.chats.create({ model: "m", config: { tools: [{ functionDeclarations }] } });
  let response = await chat.sendMessage({ message: "Go" });
  while (response.functionCalls?.length) {
    const parts: Part[] = [];
    for (const { id, name, args } of response.functionCalls) {
      let output: unknown;
      if (name === "open_note") output = openNote(args?.noteId as string, args?.view as string);
      else if (name === "count_notes") output = countNotes();
      parts.push({ functionResponse: { id, name, response: { output } } });
    }
    response = await chat.sendMessage({ message: parts });
  }
  return response.text;
}
