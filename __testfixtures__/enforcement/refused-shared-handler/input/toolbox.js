import { lend } from "library";

class Toolbox {
  handlers = new Map();

  tool(name, description, schema, handler) {
    this.handlers.set(name, handler);
  }
}

export const toolbox = new Toolbox();

const schema = { type: "object", properties: { title: { enum: ["Emma", "Kim"] } }, required: ["title"] };
const handle = (args) => lend(args.title);

toolbox.tool("lend", "Lends a book", schema, handle);
toolbox.tool("renew", "Lends it again", schema, handle);
