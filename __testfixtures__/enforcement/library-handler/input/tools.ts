import { jsonSchema, tool } from "ai";
import { lend } from "library";

export const lendBook = tool({
  inputSchema: jsonSchema<{ title: string }>({ type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"] }),
  execute: async ({ title }) => lend(title),
});
