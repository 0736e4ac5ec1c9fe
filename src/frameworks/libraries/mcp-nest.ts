import { keyName, parentOf } from "../../syntax/ast.js";
import { is } from "../../interpret/values.js";
import { defineLibrary, readOptions, type CallReader } from "./define.js";
import { isOlder, parsedBy, takesNoJsonSchema, versionOf } from "./schema-kinds.js";

const LIBRARY = "@rekog/mcp-nest";

/** `@Tool(options)` on a method. Before 1.8 the schema is only advertised, and before 2.0 it has to be Zod. */
const decorated: CallReader = ({ at, args: [options] }, program) => {
  const method = parentOf(parentOf(at));
  if (!is(options, "object") || method.node.type !== "ClassMethod") return [];
  const tool = { ...readOptions(options, { schema: "parameters", handler: "" }), ...program.methodAt(method) };
  const version = versionOf(program, LIBRARY);
  const checks = isOlder(version, "2.0.0") ? takesNoJsonSchema("MCP-Nest")(tool) : parsedBy("MCP-Nest");
  const name = tool.name ?? keyName(method.node.key, method.node.computed);
  return [{ ...tool, name, ...(!isOlder(version, "1.8.0") && checks) }];
};

export const mcpNest = defineLibrary({ id: "mcp-nest", packages: [LIBRARY], callees: { Tool: decorated } });
