import { byOptionsAndImport, defineLibrary, fromOptions } from "./define.js";
import { parsedBy } from "./schema-kinds.js";

/** The agent checks each call against the JSON Schema, and `execute` gets the call's ID before the arguments. */
const registerTool = fromOptions({ schema: "parameters", handler: "execute" }, () => ({
  ...parsedBy("pi"),
  argumentsIndex: 1,
}));

export const pi = defineLibrary({
  id: "pi",
  packages: ["@mariozechner/pi-coding-agent", "@earendil-works/pi-coding-agent"],
  callees: { registerTool, defineTool: registerTool },
  recognises: byOptionsAndImport("execute", /["']@[\w-]+\/pi-coding-agent["']/),
});
