import { lend } from "library";
import { parseToolInput } from "./toolbox.schemas.js";

class Toolbox {
  handlers = new Map();

  tool(name, description, schema, handler) {
    this.handlers.set(name, handler);
  }
}

export const toolbox = new Toolbox();

toolbox.tool(
  "lend",
  "Lends a book",
  { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"], additionalProperties: false },
  async (args) => {
    const input = parseToolInput("lend", args);
    if (!input.success) throw new Error(input.message);
    const { title } = input.data;
    return lend(title);
  },
);
