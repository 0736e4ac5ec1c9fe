import { ownValue } from "../../interpret/values.js";
import { defineLibrary, fromOptions } from "./define.js";
import { takesNoJsonSchema } from "./schema-kinds.js";

export const fastmcp = defineLibrary({
  id: "fastmcp",
  packages: ["fastmcp"],
  isMcp: true,
  servers: ["FastMCP"],
  tools: ["addTools"],
  callees: { addTool: fromOptions({ schema: "parameters", handler: "execute" }, takesNoJsonSchema("FastMCP")) },
  // A function that is handed the server and has no caller in sight is known by the file's import.
  recognises: ({ method, args, at }) =>
    method === "addTool" && !!ownValue(args[0], "execute") && /["']fastmcp["']/.test(at.file.text),
  prefilter: [/\.addTool\(\{/],
  spansPackages: true,
});
