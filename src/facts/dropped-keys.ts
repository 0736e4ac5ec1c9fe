import type { Tool } from "../model/site.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { eventsOf } from "../interpret/events.js";
import type { Trace } from "../interpret/trace.js";
import type { Input } from "../interpret/values.js";
import { nodesAt, typesOf } from "./schema-paths.js";
import { nameOf } from "./steps.js";
import { inputsOf, isSamePath } from "./usage.js";

/** Whether the schema sees only a string, of which the handler makes an object. */
export const isParsedFromText = (schema: Schema, { events }: Trace, path: ArgumentPath): boolean =>
  eventsOf(events, "call")
    .flatMap(({ callee, args }) => (nameOf(callee) === "JSON.parse" ? inputsOf(args[0]) : []))
    .some(
      (text) =>
        isSamePath(text.path, path.slice(0, text.path.length)) &&
        typesOf(nodesAt(schema, text.path)).includes("string"),
    );

/** Whether the value at `parent` cannot have `key`: it is a string, or an object that keeps only its declared keys. */
function lacks(schema: Schema, parent: ArgumentPath, key: string): boolean {
  const nodes = nodesAt(schema, parent);
  if (nodes.length === 0 || nodesAt(schema, [...parent, key]).length > 0) return false;
  return nodes.every(({ node }) =>
    node.type === "string" ? key === ANY : key !== ANY && node.properties && !node.additionalProperties,
  );
}

/** Whether Zod has dropped or refused the key, so that a helper shared with other tools never sees it from this one. */
export function isDropped(tool: Tool, { path, validated }: Pick<Input, "path" | "validated">): boolean {
  const { validation, trace } = tool;
  const schema = validation.by === "library" ? validation.schema : undefined;
  if (validation.by !== "library" || schema?.language !== "zod" || schema.limitations.length > 0 || !trace)
    return false;
  if ((!validated && validation.library !== "the SDK") || isParsedFromText(schema.json, trace, path)) return false;
  return path.some((key, depth) => lacks(schema.json, path.slice(0, depth), key));
}
