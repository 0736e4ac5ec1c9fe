import { itemsOf } from "../subschemas.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, typesOf } from "./analyse.js";
import { call, type Check, type Context, isEnforced, type Unchecked } from "./context.js";
import { slot, viaLibrary } from "./library.js";
import { list } from "./text.js";
import { checkUnevaluatedItems } from "./unevaluated.js";

export function convertArray(node: SchemaObject, name: string, context: Context): Unchecked {
  const item = (schema: Schema): string => context.convert(schema, { name: `${name} item` }).code;
  const { first, rest = true } = itemsOf(node);
  const minItems = node.minItems || undefined;
  const maxItems = rest === false ? Math.min(node.maxItems ?? Infinity, first.length) : node.maxItems;
  const checks: Check[] = [];

  // A Zod tuple needs all of its items, while JSON Schema lets the array end early.
  const isTuple =
    minItems === first.length &&
    (maxItems ?? minItems) === minItems &&
    first.every((schema) => typesOf(schema, context));
  const code = isTuple
    ? `${context.z}.tuple(${list(first.map(item))})${maxItems === undefined ? `.rest(${item(rest)})` : ""}`
    : viaLibrary({ type: "array", items: slot(0), minItems, maxItems }, context, [
        item(first.length > 0 || rest === false || rest),
      ]);
  if (first.length > 0 && !isTuple) {
    const others = rest === false || acceptsAll(rest) ? undefined : item(rest);
    checks.push({
      code: call(context, "itemsByPosition", list(first.map(item)), others),
      keywords: ["prefixItems", "items", "additionalItems"],
    });
  }
  if (node.uniqueItems) checks.push({ code: context.module.helper("noDuplicates"), keywords: ["uniqueItems"] });
  if (node.contains !== undefined) {
    const max = isEnforced(node, "maxContains") ? node.maxContains : undefined;
    checks.push({
      code: call(context, "containsItems", item(node.contains), node.minContains ?? 1, max),
      keywords: ["contains", "minContains", "maxContains"],
    });
  }
  return { code, checks: [...checks, ...checkUnevaluatedItems(node, name, context)] };
}
