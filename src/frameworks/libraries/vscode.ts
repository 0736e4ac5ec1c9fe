import { placeOf } from "../../facts/json-of.js";
import { is, ownValue, unknown } from "../../interpret/values.js";
import { defineLibrary, readOptions, type CallReader } from "./define.js";

/** `lm.registerTool(name, { invoke })`. The schema is in package.json, and `lm.invokeTool` does not apply it. */
const registerTool: CallReader = ({ args: [name, self], at }, program) => {
  const listed = program.itemsOf(at, ownValue(ownValue(program.manifest(), "contributes"), "languageModelTools"));
  const entry = listed.find((one) => ownValue(one, "name") === name);
  const handler = program.get(at, self, "invoke");
  const call = { at, handler, self, argumentsKey: "input" };
  if (!is(entry, "object"))
    return [
      {
        ...call,
        name,
        description: undefined,
        schema: unknown(at, "package.json lists no tool of this name"),
        schemaAt: at,
      },
    ];
  const tool = readOptions(entry, { schema: "inputSchema", handler: "" });
  const description = ownValue(entry, "modelDescription");
  const schemaAt = placeOf(entry, "inputSchema");
  return [{ ...tool, ...call, schemaAt, description }];
};

export const vscode = defineLibrary({
  id: "vscode",
  packages: ["vscode"],
  origin: /^vscode\.lm\./,
  callees: { registerTool },
  // Every file of an extension imports the package.
  only: [/\blm\??\.registerTool\b/],
});
