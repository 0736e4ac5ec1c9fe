import { refToPointer, resolveRef } from "../refs.js";
import type { Pointer, Schema, SchemaObject } from "../types.js";

export interface Located {
  schema: Schema;
  pointer: Pointer;
}

const MAP_KEYWORDS = new Set([
  "properties",
  "patternProperties",
  "dependencies",
  "dependentSchemas",
  "$defs",
  "definitions",
]);
const SCHEMA_KEYWORDS = new Set([
  "items",
  "prefixItems",
  "additionalItems",
  "unevaluatedItems",
  "contains",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
  "allOf",
  "anyOf",
  "oneOf",
  "not",
  "if",
  "then",
  "else",
]);

type Mapper = (child: Schema, keyword: string, key?: string) => Schema;

/** A shallow copy of `node` with each direct subschema replaced. */
export function mapSubschemas(node: SchemaObject, map: Mapper): SchemaObject {
  const copy: Record<string, unknown> = { ...node };
  for (const keyword in copy) {
    const value = copy[keyword];
    if (MAP_KEYWORDS.has(keyword)) {
      const children = Object.entries(value as Record<string, Schema | string[]>);
      copy[keyword] = Object.fromEntries(
        children.map(([key, child]) => [key, Array.isArray(child) ? child : map(child, keyword, key)]),
      );
    } else if (SCHEMA_KEYWORDS.has(keyword)) {
      copy[keyword] = Array.isArray(value)
        ? value.map((child: Schema, index) => map(child, keyword, String(index)))
        : map(value as Schema, keyword);
    }
  }
  return copy;
}

export function childPointer(pointer: Pointer, keyword: string, key?: string): Pointer {
  return key === undefined ? [...pointer, keyword] : [...pointer, keyword, key];
}

export type Resolve = (node: SchemaObject) => Located | undefined;

export function createResolver(root: Schema): Resolve {
  return ({ $ref }) => {
    if ($ref === undefined) return undefined;
    const schema = resolveRef(root, $ref);
    return schema === undefined ? undefined : { schema, pointer: refToPointer($ref) ?? [] };
  };
}
