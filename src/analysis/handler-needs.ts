import type { Tool } from "../model/site.js";
import type { Pointer, Schema, SchemaObject } from "../schema/types.js";
import { acceptsText, declarationsAt } from "./accepted-text.js";
import { PROTOTYPE_KEYS, SAFE_KEY, targetKeysOf } from "./merges.js";

function withKeywords<T>(node: T, [key, ...rest]: Pointer, keywords: SchemaObject): T {
  if (key === undefined) return { ...(node === true ? {} : node), ...keywords } as T;
  if (Array.isArray(node))
    return node.map((item, index) => (`${index}` === key ? withKeywords(item, rest, keywords) : item)) as T;
  return { ...node, [key]: withKeywords((node as Record<string, unknown>)[key], rest, keywords) };
}

/** A definition may describe other arguments too. */
const isOwn = ([first]: Pointer): boolean => first !== "$defs" && first !== "definitions";

/** The schema with the checks that follow from what the handler does with each argument. */
export function withHandlerNeeds({ trace }: Tool, schema: Schema): Schema {
  if (!trace) return schema;
  let result = schema;
  for (const { input, isVerbatim } of targetKeysOf(trace)) {
    if (!isVerbatim || !acceptsText(result, input.path, PROTOTYPE_KEYS)) continue;
    for (const { pointer, node } of declarationsAt(result, input.path)) {
      if (isOwn(pointer))
        result = withKeywords(result, pointer, { "x-patterns": [...(node["x-patterns"] ?? []), SAFE_KEY] });
    }
  }
  return result;
}
