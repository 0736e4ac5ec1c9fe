import { resolveRef } from "./refs.js";
import type { Schema, SchemaObject } from "./types.js";

/** The subschemas that apply to the same value as the node does, the target of its `$ref` included. */
export function inPlaceSubschemas(node: SchemaObject, root: Schema): SchemaObject[] {
  return onlyNodes([
    node.$ref === undefined ? undefined : resolveRef(root, node.$ref),
    ...(node.allOf ?? []),
    ...(node.anyOf ?? []),
    ...(node.oneOf ?? []),
    node.not,
    ...(node.if === undefined ? [] : [node.if, node.then, node.else]),
    ...Object.values(node.dependencies ?? {}),
    ...Object.values(node.dependentSchemas ?? {}),
  ]);
}

/** The subschemas that apply to the items, keys and properties of the node's value. */
export function innerSubschemas(node: SchemaObject): SchemaObject[] {
  return onlyNodes([
    ...Object.values(node.properties ?? {}),
    ...Object.values(node.patternProperties ?? {}),
    node.additionalProperties,
    node.unevaluatedProperties,
    node.propertyNames,
    ...(node.prefixItems ?? []),
    ...(Array.isArray(node.items) ? node.items : [node.items]),
    node.additionalItems,
    node.unevaluatedItems,
    node.contains,
  ]);
}

/** The schemas of the first items and of the others, in either draft's keywords. */
export function itemsOf(node: SchemaObject): { first: Schema[]; rest: Schema | undefined } {
  if (Array.isArray(node.items)) return { first: node.items, rest: node.additionalItems };
  return { first: node.prefixItems ?? [], rest: node.items };
}

/** Less `true`, `false` and the lists of names in `dependencies`. */
export function onlyNodes(candidates: readonly (Schema | string[] | undefined)[]): SchemaObject[] {
  return candidates.filter((item): item is SchemaObject => typeof item === "object" && !Array.isArray(item));
}
