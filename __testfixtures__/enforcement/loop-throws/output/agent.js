import OpenAI from "openai";
import { lend } from "library";
import { parseToolJson } from "./agent.schemas.js";

const tools = [
  {
    type: "function",
    function: {
      name: "lend",
      parameters: { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"], additionalProperties: false },
    },
  },
];

export async function step(messages) {
  const reply = await new OpenAI().chat.completions.create({ model: "gpt-5", messages, tools });
  for (const call of reply.choices[0].message.tool_calls ?? []) {
    const input = parseToolJson(call.function.name, call.function.arguments);
    if (!input.success) throw new Error(input.message);
    const args = input.data;
    if (call.function.name === "lend") await lend(args.title);
  }
}
