import type { Tool } from "../model/site.js";
import type { Pointer, Schema, SchemaObject } from "../schema/types.js";
import { acceptsText, declarationsAt } from "./accepted-text.js";
import { PROTOTYPE_KEYS, SAFE_KEY, targetKeysOf } from "./merges.js";
import { isOnlyConverted, scalarUnionsOf } from "./unions.js";

function withKeywords<T>(node: T, [key, ...rest]: Pointer, keywords: SchemaObject): T {
  if (key === undefined) return { ...(node === true ? {} : node), ...keywords } as T;
  if (Array.isArray(node))
    return node.map((item, index) => (`${index}` === key ? withKeywords(item, rest, keywords) : item)) as T;
  return { ...node, [key]: withKeywords((node as Record<string, unknown>)[key], rest, keywords) };
}

/** A definition may describe other arguments too. */
const isOwn = ([first]: Pointer): boolean => first !== "$defs" && first !== "definitions";

/** The schema with the checks that follow from what the handler does with each argument. */
export function withHandlerNeeds({ trace, validation }: Tool, schema: Schema): Schema {
  if (!trace) return schema;
  let result = schema;
  for (const { input, isVerbatim } of targetKeysOf(trace)) {
    if (!isVerbatim || !acceptsText(result, input.path, PROTOTYPE_KEYS)) continue;
    for (const { pointer, node } of declarationsAt(result, input.path)) {
      if (isOwn(pointer))
        result = withKeywords(result, pointer, { "x-patterns": [...(node["x-patterns"] ?? []), SAFE_KEY] });
    }
  }
  // Only the guard converts: where the SDK parses, a conversion would change the type that the handler is given.
  if (validation.by !== "nothing" && validation.by !== "guard") return result;
  for (const { path, other } of scalarUnionsOf(schema, trace)) {
    const takesDigitsOnly =
      other === "number" && acceptsText(schema, path, ["12"]) && !acceptsText(schema, path, ["1x", "1.5"]);
    if (!takesDigitsOnly || !isOnlyConverted(trace, path)) continue;
    for (const { pointer } of declarationsAt(schema, path)) {
      if (isOwn(pointer)) result = withKeywords(result, pointer, { "x-digits-to-number": true });
    }
  }
  return result;
}
