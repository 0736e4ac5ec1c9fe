export class Host {
  tools = new Map();

  tool(name, schema, handler) {
    this.tools.set(name, { schema, handler });
  }

  async run(name, args) {
    return this.tools.get(name).handler(args);
  }
}
