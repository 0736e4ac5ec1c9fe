import { jsonSchema, tool } from "ai";
import { lend } from "library";
import { parseToolInput } from "./tools.schemas.js";

export const lendBook = tool({
  inputSchema: jsonSchema<{ title: string }>({ type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"], additionalProperties: false }),
  execute: async (args) => {
    const input = parseToolInput("lendBook", args);
    if (!input.success) throw new Error(input.message);
    const { title } = input.data;
    return lend(title);
  },
});
