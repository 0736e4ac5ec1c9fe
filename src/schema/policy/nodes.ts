import type { ArgumentPath, Json, TypeName } from "../types.js";

/** No more of a description than this is searched for clues. */
export const LONGEST_DESCRIPTION = 4000;

export type Subschema = boolean | SchemaNode;

/** The keywords of JSON Schema that hardening looks at. */
export interface SchemaNode {
  $ref?: string;
  type?: TypeName | TypeName[];
  description?: string;
  default?: Json;
  examples?: Json[];
  enum?: Json[];
  const?: Json;
  pattern?: string;
  format?: string;
  maxLength?: number;
  items?: Subschema | Subschema[];
  prefixItems?: Subschema[];
  properties?: Record<string, Subschema>;
  patternProperties?: Record<string, Subschema>;
  additionalProperties?: Subschema;
  unevaluatedProperties?: Subschema;
  propertyNames?: Subschema;
  minProperties?: number;
  required?: string[];
  dependencies?: Record<string, Subschema | string[]>;
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, Subschema>;
  allOf?: Subschema[];
  anyOf?: Subschema[];
  oneOf?: Subschema[];
  not?: Subschema;
  if?: Subschema;
  then?: Subschema;
  else?: Subschema;
}

/** The property that holds a value, or a list of such values. */
export interface Property {
  name: string;
  path: ArgumentPath;
  optional: boolean;
  siblings: Record<string, unknown> | undefined;
}

export function literalsOf(node: SchemaNode): Json[] | undefined {
  return node.const === undefined ? node.enum : [node.const];
}

/** Whether the schema already says what its strings look like. */
export function hasForm(node: SchemaNode): boolean {
  return node.pattern !== undefined || node.format !== undefined || literalsOf(node) !== undefined;
}

/** Every key that `node` itself mentions. */
export function keysNamedBy(node: SchemaNode): string[] {
  const keys = [...Object.keys(node.properties ?? {}), ...(node.required ?? [])];
  for (const record of [node.dependencies, node.dependentRequired, node.dependentSchemas]) {
    if (!record) continue;
    for (const key of Object.keys(record)) {
      const needs = record[key];
      keys.push(key, ...(Array.isArray(needs) ? needs : []));
    }
  }
  return keys;
}
