import { byOptionsAndImport, defineLibrary, fromList, fromOptions } from "./define.js";
import { takesNoJsonSchema } from "./schema-kinds.js";

const tool = fromOptions({ schema: "schema", handler: "execute" }, takesNoJsonSchema("tmcp"));

/** `server.tool(options, handler)`, or `defineTool` with the same arguments, for `tool` or `tools` to be given. */
export const tmcp = defineLibrary({
  id: "tmcp",
  packages: ["tmcp"],
  isMcp: true,
  servers: ["McpServer"],
  callees: { tool, tools: fromList(tool), defineTool: tool },
  recognises: byOptionsAndImport("name", /["']tmcp["']/),
  prefilter: [/\.tool\(\s*\{/],
  spansPackages: true,
});
