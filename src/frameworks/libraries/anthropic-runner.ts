import { defineLibrary, fromOptions } from "./define.js";

/** Anthropic's `toolRunner`, which hands a handler whatever the model sent for a JSON Schema. */
export const anthropicRunner = defineLibrary({
  id: "anthropic",
  origin: /^@anthropic-ai\/sdk\b/,
  callees: { betaTool: fromOptions({ schema: "inputSchema", handler: "run" }) },
  prefilter: ["betaTool"],
});
