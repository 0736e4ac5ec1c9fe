import { defineLibrary, fromOptions, readOptions, type Checks } from "./define.js";

/** Genkit turns Zod into JSON Schema, checks against that, and hands over the arguments as they came. */
const checks: Checks = (_tool, _program, options) => {
  const { schema, schemaAt } = readOptions(options, { schema: "inputJsonSchema", handler: "" });
  return { validatedBy: "Genkit", ignoresRefinements: true, ...(schema !== undefined && { schema, schemaAt }) };
};

const tool = fromOptions({ schema: "inputSchema", handler: "fn" }, checks);

export const genkit = defineLibrary({
  id: "genkit",
  packages: ["genkit", "@genkit-ai/ai"],
  callees: { defineTool: tool, dynamicTool: tool, tool },
  // `ai` is often made in another file.
  prefilter: [/\.(?:define|dynamic)Tool\(/],
  spansPackages: true,
});
