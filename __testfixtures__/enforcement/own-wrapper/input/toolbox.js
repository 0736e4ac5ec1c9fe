import { lend } from "library";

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
  { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"] },
  async ({ title }) => lend(title),
);
