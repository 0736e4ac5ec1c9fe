import { parse } from "node:path";
import { isZodShape } from "../../facts/zod/calls.js";
import { ownValue } from "../../interpret/values.js";
import { lastName, parentOf } from "../../syntax/ast.js";
import { specifierOf } from "../framework.js";
import { noteToolsFolder, type ToolReader } from "./define.js";
import { parsedBy } from "./schema-kinds.js";

/** Prompts and resources are files with the same exports. */
const IS_TOOL = /\bToolMetadata\b/;

/** Each tool is a file that exports its `metadata`, a Zod shape as `schema`, and its handler as the default. */
export const xmcp: ToolReader = {
  id: "xmcp",
  library: { id: "xmcp", packages: ["xmcp"], types: ["ToolMetadata", "ToolExtraArguments"], isMcp: true },
  prefilter: [specifierOf(["xmcp"])],
  watches(node, file) {
    if (node.type !== "ObjectExpression" || !file.text.includes("xmcp")) return false;
    const parent = parentOf({ file, node }).node;
    const isOfTool = IS_TOOL.test(file.text) || /[\\/]tools[\\/]/.test(file.path);
    return isOfTool && parent.type === "VariableDeclarator" && lastName(parent.id) === "metadata";
  },
  read({ at, value }, program) {
    if (!xmcp.watches(at.node, at.file)) return [];
    const [schema, handler] = ["schema", "default"].map((name) => program.exported(at.file, name));
    if (schema !== undefined && !isZodShape(schema)) return [];
    noteToolsFolder(program, at.file);
    const name = ownValue(value, "name") ?? parse(at.file.path).name;
    const schemaAt = schema && typeof schema === "object" && "at" in schema ? schema.at : at;
    const description = ownValue(value, "description");
    return [{ at, name, description, schema, schemaAt, isMap: true, handler, ...parsedBy("xmcp") }];
  },
};
