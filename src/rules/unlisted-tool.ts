import type { Rule } from "./rule.js";

export const unlistedTool: Rule = {
  id: "unlisted-tool",
  checkSite: ({ site }) =>
    site.unlisted.map(({ name, at }) => ({
      at,
      tool: name,
      message: "The dispatcher serves this name, and the tool list lacks it.",
      advice: "List the tool with a schema, or remove its branch.",
    })),
};
