import OpenAI from "openai";
import { lend, save } from "library";

const tools = [
  {
    type: "function",
    function: {
      name: "lend",
      parameters: { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"] },
    },
  },
];

export async function step(messages) {
  const reply = await new OpenAI().chat.completions.create({ model: "gpt-5", messages, tools });
  for (const call of reply.choices[0].message.tool_calls ?? []) {
    const args = JSON.parse(call.function.arguments);
    let result;
    if (call.function.name === "lend") {
      result = await lend(args.title);
    } else {
      result = "Unknown tool";
    }
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
    await save(result);
  }
}
