import { functionOf } from "../../facts/followable.js";
import type { Value } from "../../interpret/values.js";
import { textOf } from "../../syntax/parse.js";
import { defineLibrary, fromOptions, type Checks } from "./define.js";
import { isOlder, isPlainJsonSchema, parsedBy, takesNoJsonSchema, versionOf } from "./schema-kinds.js";

/** The first @mastra/core that checks JSON Schema. */
const CHECKS_JSON_SCHEMA = "1.11.0";

function takesContext(handler: Value): boolean {
  const at = functionOf(handler);
  const first = at?.node.params[0];
  return first?.type === "ObjectPattern" && !!at && /^\{[^}]*\bcontext\b/.test(textOf({ ...at, node: first }));
}

const checks: Checks = (tool, program) => {
  const version = versionOf(program, "@mastra/core");
  // Before 1.0 a handler is given `{ context: args }`. Many manifests say only "latest".
  const isOld = version === undefined ? takesContext(tool.handler) : isOlder(version, "1.0.0");
  const argumentsKey = isOld ? "context" : undefined;
  // With no schema, it hands on whatever was sent.
  const takesArguments = isOld ? takesContext(tool.handler) : !!functionOf(tool.handler)?.node.params.length;
  if (tool.schema === undefined && takesArguments) return { argumentsKey };
  if (isOld) return { ...takesNoJsonSchema("Mastra")(tool), argumentsKey };
  return isPlainJsonSchema(tool.schema) && isOlder(version, CHECKS_JSON_SCHEMA) ? {} : parsedBy("Mastra");
};

const createTool = fromOptions({ name: "id", schema: "inputSchema", handler: "execute" }, checks);

export const mastra = defineLibrary({
  id: "mastra",
  packages: ["@mastra/core", "@mastra/mcp"],
  servers: ["MCPServer"],
  callees: { createTool, Tool: createTool },
  spansPackages: true,
});
