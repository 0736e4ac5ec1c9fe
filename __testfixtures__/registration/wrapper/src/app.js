import { Host } from "./host.js";

export const host = new Host();

host.tool("greet", { type: "object", properties: { who: { type: "string" } }, required: ["who"] }, async (args) => {
  return `hello ${args.who}`;
});

host.tool("count", { limit: { type: "integer", default: 3 } }, ({ limit = 3 }) => `up to ${limit}`);
