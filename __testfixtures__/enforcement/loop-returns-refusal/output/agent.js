import OpenAI from "openai";
import { lend, save } from "library";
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
    const content = await run(call.function);
    messages.push({ role: "tool", tool_call_id: call.id, content });
    await save(messages);
  }
}

async function run({ name, arguments: text }) {
  const input = parseToolJson(name, text);
  if (!input.success) return input.message;
  const args = input.data;
  if (name !== "lend") return "Unknown tool";
  const loan = await lend(args.title);
  return `Due on ${loan.due}`;
}
