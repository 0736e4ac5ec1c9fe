import { byOptionsAndImport, defineLibrary, fromList, fromOptions } from "./define.js";
import { takesNoJsonSchema } from "./schema-kinds.js";

const addTool = fromOptions({ schema: "parameters", handler: "execute" }, takesNoJsonSchema("FastMCP"));

export const fastmcp = defineLibrary({
  id: "fastmcp",
  packages: ["fastmcp"],
  isMcp: true,
  servers: ["FastMCP"],
  callees: { addTool, addTools: fromList(addTool) },
  recognises: byOptionsAndImport("execute", /["']fastmcp["']/),
  prefilter: [/\.addTool(?:\(\{|s\()/],
  spansPackages: true,
});
