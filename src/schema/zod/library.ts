import { type JsonSchemaObject, parseSchema } from "json-schema-to-zod";
import type { Context } from "./context.js";

/** A subschema that is converted already. `parserOverride` hands it back to the library. */
export function slot(index: number): JsonSchemaObject {
  return { slot: index };
}

/** What json-schema-to-zod makes of a node that holds only keywords that it gets right. */
export function viaLibrary(node: JsonSchemaObject, context: Context, slots: readonly string[] = []): string {
  const code = parseSchema(node, {
    seen: new Map(),
    path: [],
    parserOverride: (child) => (typeof child.slot === "number" ? `$${child.slot}` : undefined),
  });
  return code.replace(/"(?:[^"\\]|\\.)*"|\bz\.|\$(\d+)/g, (token, index: string | undefined) => {
    if (index !== undefined) return slots[Number(index)] ?? token;
    return token === "z." ? `${context.z}.` : token;
  });
}

export function unionOf(options: readonly string[], context: Context): string {
  if (options.length === 0) return `${context.z}.never()`;
  return viaLibrary({ anyOf: options.map((_option, index) => slot(index)) }, context, options);
}
