import OpenAI from "openai";
import { dispatch } from "./dispatch.js";

const table = [
  { name: "open_note", fields: { noteId: { type: "string" }, view: { type: ["string", "null"], enum: ["plain", "html", null] } } },
  { name: "count_notes", fields: {} },
];

const tools = table.map(({ name, fields }) => ({
  type: "function" as const,
  name,
  strict: true,
  parameters: { type: "object", properties: fields, required: Object.keys(fields), additionalProperties: false },
}));

export async function run(baseURL: string): Promise<string> {
  const client = new OpenAI({ baseURL, apiKey: "test" });
  const input: OpenAI.Responses.ResponseInput = [{ role: "user", content: "Go" }];
  const response = await client.responses.create({ model: "m", input, tools });
  for (const item of response.output) {
    if (item.type === "function_call") {
      const output = await dispatch(item.name, JSON.parse(item.arguments));
      input.push(item);
      input.push({ type: "function_call_output", call_id: item.call_id, output });
    }
  }
  return (await client.responses.create({ model: "m", input, tools })).output_text;
}
