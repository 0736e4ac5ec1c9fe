import type { Tool } from "../model/site.js";
import type { Argument, Usage } from "../model/usage.js";
import { startsWithPath } from "../schema/paths.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { nodesAt, typesOf } from "./schema-paths.js";

/** Whether the schema sees only a string, of which the handler makes an object. */
export const isParsedFromText = (schema: Schema, { parsedAsJson }: Usage, path: ArgumentPath): boolean =>
  parsedAsJson.some((text) => startsWithPath(path, text) && typesOf(nodesAt(schema, text)).includes("string"));

/** Whether the value at `parent` cannot have `key`: it is a string, or an object that keeps only its declared keys. */
function cannotHaveKey(schema: Schema, parent: ArgumentPath, key: string): boolean {
  const nodes = nodesAt(schema, parent);
  if (nodes.length === 0 || nodesAt(schema, [...parent, key]).length > 0) return false;
  return nodes.every(({ node }) =>
    node.type === "string" ? key === ANY : key !== ANY && node.properties && !node.additionalProperties,
  );
}

/** Whether Zod has dropped or refused the key, so that a helper shared with other tools never sees it from this one. */
export function isDropped(tool: Tool, { path, validated }: Argument): boolean {
  const { validation, usage } = tool;
  const schema = validation.by === "library" ? validation.schema : undefined;
  if (validation.by !== "library" || schema?.language !== "zod" || schema.limitations.length > 0 || !usage)
    return false;
  if ((!validated && !validation.replacesArguments) || isParsedFromText(schema.json, usage, path)) return false;
  return path.some((key, depth) => cannotHaveKey(schema.json, path.slice(0, depth), key));
}
