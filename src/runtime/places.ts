import { getOwn, isJsonObject } from "../schema/json.js";
import { literalsOf, type Property, type SchemaNode, type Subschema } from "../schema/policy/nodes.js";
import { ANY, type ArgumentPath } from "../schema/types.js";
import type { ToolPolicy } from "./options.js";

/** A tool's schema, made fit for the validator. */
export interface ListedSchema {
  root: Subschema;
  /** The target of each `$ref`. */
  targets: Record<string, Subschema>;
  policy: ToolPolicy;
  /** The names of all declared properties. Any other key may be a caller's data. */
  names: Set<string>;
  /** The keywords that could not be used. */
  skipped: string[];
  /** Patterns that are tested apart, since the validator knows no flag but `u`. */
  patterns: Map<SchemaNode, RegExp>;
  /** Lists with `uniqueItems`, which is tested apart since the validator takes quadratic time for it. */
  sets: Set<SchemaNode>;
}

/** Where a value is in a call's arguments. */
export interface Place {
  schemas: Subschema[];
  /** The keys and indexes that lead to it. */
  keys: string[];
  /** The same, with `*` for an index or an undeclared key. */
  path: ArgumentPath;
  property?: Property | undefined;
  /** The nodes of the lists that hold the value. What they say of their items counts too. */
  lists: SchemaNode[];
}

/** The nodes that can describe `value`, and whether they list the keys that it may have. */
export function nodesAt(
  place: Place,
  value: unknown,
  schema: ListedSchema,
): { nodes: SchemaNode[]; listsKeys: boolean } {
  const found: Map<SchemaNode, boolean> = new Map();
  function visit(node: Subschema | string[] | undefined): boolean {
    if (typeof node !== "object" || Array.isArray(node)) return false;
    const known = found.get(node);
    if (known !== undefined) return known;
    found.set(node, false);
    let lists = node.additionalProperties === false || (isJsonObject(value) && !isEmpty(node.properties));
    for (const part of partsOf(node, schema)) lists = visit(part) || lists;
    for (const branches of [node.anyOf, node.oneOf]) {
      if (branches) lists = closest(branches, value, schema).map(visit).every(Boolean) || lists;
    }
    for (const other of [node.if, node.then, node.else]) visit(other);
    for (const others of [node.dependencies, node.dependentSchemas]) if (others) Object.values(others).forEach(visit);
    found.set(node, lists);
    return lists;
  }
  const isFreeForm = (node: Subschema) => !visit(node) && typeof node === "object" && node.type !== undefined;
  const freeForm = closest(place.schemas, value, schema).filter(isFreeForm);
  return {
    nodes: [...found.keys()],
    listsKeys: freeForm.length === 0 && place.schemas.some((node) => typeof node === "object" && found.get(node)),
  };
}

const isEmpty = (record: object | undefined): boolean => Object.keys(record ?? {}).length === 0;

/** The schemas that always apply along with `node`. */
function partsOf(node: SchemaNode, schema: ListedSchema): Subschema[] {
  return node.$ref === undefined ? (node.allOf ?? []) : [schema.targets[node.$ref] ?? true, ...(node.allOf ?? [])];
}

/** The alternatives that neither the value's type nor a tag such as `kind` rules out, or else all of them. */
function closest(alternatives: Subschema[], value: unknown, schema: ListedSchema): Subschema[] {
  function mayApply(node: Subschema): boolean {
    if (typeof node === "boolean") return node;
    const isWrongTag = (key: string) => {
      const tag = getOwn(node.properties, key);
      const allowed = typeof tag === "object" ? literalsOf(tag) : undefined;
      const given = isJsonObject(value) ? getOwn(value, key) : undefined;
      return allowed !== undefined && given !== undefined && typeof given !== "object" && !allowed.includes(given);
    };
    // Zod 3 lists "undefined" as `{ not: {} }`.
    if (!hasType(node, value) || (typeof node.not === "object" && isEmpty(node.not))) return false;
    const unions = [node.anyOf, node.oneOf].every((branches) => branches?.some(mayApply) ?? true);
    return unions && !node.required?.some(isWrongTag) && partsOf(node, schema).every(mayApply);
  }
  const possible = alternatives.length > 1 ? alternatives.filter(mayApply) : [];
  return possible.length > 0 ? possible : alternatives;
}

export function placeOfItem(place: Place, nodes: SchemaNode[], index: number): Place {
  const schemas: Subschema[] = [];
  for (const { prefixItems, items } of nodes) {
    const item = prefixItems?.[index] ?? (Array.isArray(items) ? items[index] : items);
    if (item !== undefined) schemas.push(item);
  }
  const property = place.property && { ...place.property, optional: false };
  return {
    schemas,
    keys: [...place.keys, String(index)],
    path: [...place.path, ANY],
    property,
    lists: [...place.lists, ...nodes],
  };
}

export function placeOfKey(place: Place, nodes: SchemaNode[], key: string): Place {
  const schemas: Subschema[] = [];
  const owners = nodes.filter((node) => getOwn(node.properties, key) !== undefined);
  for (const node of nodes) {
    const own = getOwn(node.properties, key) ?? patternPropertyOf(node, key) ?? node.additionalProperties;
    if (typeof own === "object") schemas.push(own);
  }
  const path = [...place.path, owners.length > 0 ? key : ANY];
  const optional = owners.some((node) => !node.required?.includes(key));
  const property = owners[0] && { name: key, path, optional, siblings: owners[0].properties };
  return { schemas, keys: [...place.keys, key], path, property, lists: [] };
}

export function patternPropertyOf(node: SchemaNode, key: string): Subschema | undefined {
  const patterns = node.patternProperties;
  return patterns && Object.entries(patterns).find(([pattern]) => new RegExp(pattern, "u").test(key))?.[1];
}

export function hasType(node: SchemaNode, value: unknown): boolean {
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  const fits = (name: string) => name === type || (name === "integer" && type === "number");
  return Array.isArray(node.type) ? node.type.some(fits) : node.type === undefined || fits(node.type);
}
