import type { Tool } from "../model/site.js";
import type { Pointer, Schema, SchemaObject } from "../schema/types.js";
import { acceptsText, declarationsAt } from "./accepted-text.js";
import { PROTOTYPE_KEYS } from "./merges.js";
import { SAFE_KEY } from "../schema/zod/string-tests.js";

function withKeywords<T>(node: T, [key, ...rest]: Pointer, keywords: SchemaObject): T {
  if (key === undefined) return { ...(node === true ? {} : node), ...keywords } as T;
  if (Array.isArray(node))
    return node.map((item, index) => (`${index}` === key ? withKeywords(item, rest, keywords) : item)) as T;
  return { ...node, [key]: withKeywords((node as Record<string, unknown>)[key], rest, keywords) };
}

/** A definition may describe other arguments too. */
const isOwn = ([first]: Pointer): boolean => first !== "$defs" && first !== "definitions";

/** The schema with the checks that follow from what the handler does with each argument. */
export function withHandlerNeeds({ usage, validation }: Tool, schema: Schema): Schema {
  if (!usage) return schema;
  let result = schema;
  for (const { path, isVerbatim } of usage.targetKeys) {
    if (!isVerbatim || !acceptsText(result, path, PROTOTYPE_KEYS)) continue;
    for (const { pointer, node } of declarationsAt(result, path)) {
      if (isOwn(pointer))
        result = withKeywords(result, pointer, { "x-patterns": [...(node["x-patterns"] ?? []), SAFE_KEY] });
    }
  }
  // Only the guard converts: where the SDK parses, a conversion would change the type that the handler is given.
  if (validation.by !== "nothing" && validation.by !== "guard") return result;
  for (const { path, other, isOnlyConverted } of usage.unions) {
    const takesDigitsOnly =
      other === "number" && acceptsText(schema, path, ["12"]) && !acceptsText(schema, path, ["1x", "1.5"]);
    if (!takesDigitsOnly || !isOnlyConverted) continue;
    for (const { pointer } of declarationsAt(schema, path)) {
      if (isOwn(pointer)) result = withKeywords(result, pointer, { "x-digits-to-number": true });
    }
  }
  return result;
}
