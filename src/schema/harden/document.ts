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
const DEFAULT_BASE = "schema://document/";

type Mapper = (child: Schema, keyword: string, key?: string) => Schema;

/** A shallow copy of `node` with each direct subschema replaced. */
export function mapSubschemas(node: SchemaObject, map: Mapper): SchemaObject {
  const entries = Object.entries(node).map(([keyword, value]: [string, unknown]) => {
    if (MAP_KEYWORDS.has(keyword)) {
      const children = Object.entries(value as Record<string, Schema | string[]>);
      const mapped = children.map(([key, child]) => [key, Array.isArray(child) ? child : map(child, keyword, key)]);
      return [keyword, Object.fromEntries(mapped)];
    }
    if (!SCHEMA_KEYWORDS.has(keyword)) return [keyword, value];
    if (!Array.isArray(value)) return [keyword, map(value as Schema, keyword)];
    return [keyword, value.map((child: Schema, index) => map(child, keyword, String(index)))];
  });
  return Object.fromEntries(entries) as SchemaObject;
}

export function childPointer(pointer: Pointer, keyword: string, key?: string): Pointer {
  return key === undefined ? [...pointer, keyword] : [...pointer, keyword, key];
}

export function ownValue<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

export type Resolve = (node: SchemaObject) => Located | undefined;

/** Finds what a node's `$ref` names in `root`. Most schemas have none, so the index is built on first use. */
export function createResolver(root: Schema): Resolve {
  const bases = new Map<SchemaObject, string>();
  const named = new Map<string, Located>([[DEFAULT_BASE, { schema: root, pointer: [] }]]);
  const targets = new Map<SchemaObject, Located | undefined>();

  function index(schema: Schema, pointer: Pointer, outerBase: string): Schema {
    if (typeof schema === "boolean") return schema;
    const id = schema.$id === undefined ? undefined : absolute(schema.$id, outerBase);
    const base = id?.split("#")[0] ?? outerBase;
    if (id) named.set(id.replace(/#$/, ""), { schema, pointer });
    if (schema.$anchor) named.set(`${base}#${schema.$anchor}`, { schema, pointer });
    bases.set(schema, base);
    return mapSubschemas(schema, (child, keyword, key) => index(child, childPointer(pointer, keyword, key), base));
  }

  function find(ref: string, base: string): Located | undefined {
    const [resource = "", fragment = ""] = absolute(ref, base)?.split("#") ?? [];
    if (fragment && !fragment.startsWith("/")) return named.get(`${resource}#${fragment}`);
    const start = named.get(resource);
    return start && follow(start, fragment);
  }

  return (node) => {
    if (node.$ref === undefined) return undefined;
    if (bases.size === 0) index(root, [], DEFAULT_BASE);
    if (!targets.has(node)) targets.set(node, find(node.$ref, bases.get(node) ?? DEFAULT_BASE));
    return targets.get(node);
  };
}

function absolute(reference: string, base: string): string | undefined {
  return URL.canParse(reference, base) ? new URL(reference, base).href : undefined;
}

function follow(start: Located, fragment: string): Located | undefined {
  const steps = fragment.split("/").slice(1).map(decodeStep);
  let value: unknown = start.schema;
  for (const step of steps) {
    if (typeof value !== "object" || value === null) return undefined;
    value = ownValue(value as Record<string, unknown>, step);
  }
  const isSchema = typeof value === "boolean" || (typeof value === "object" && value !== null && !Array.isArray(value));
  return isSchema ? { schema: value as Schema, pointer: [...start.pointer, ...steps] } : undefined;
}

function decodeStep(step: string): string {
  const unescaped = step.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return decodeURIComponent(unescaped);
  } catch {
    return unescaped;
  }
}
