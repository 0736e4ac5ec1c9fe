import { getOwn } from "../json.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, declaredTypes, followReferences, intersect, keywordsOf } from "./analyse.js";
import type { Context } from "./context.js";

const MERGEABLE = new Set(["type", "properties", "required", "additionalProperties"]);

/**
 * Folds the plain objects of `allOf` and `$ref` into the node, where that means the same: one `z.object` reads better,
 * infers a better type and is advertised whole. `merged` lists the members that went in.
 */
export function mergeMembers(node: SchemaObject, context: Context): { node: SchemaObject; merged: Schema[] } {
  const merged: Schema[] = [];
  if (node.$ref === undefined && !node.allOf) return { node, merged };
  const { $ref, allOf = [], ...own } = node;
  const members = $ref === undefined ? allOf : [{ $ref }, ...allOf];
  if (members.length === 1 && keywordsOf(own).every((keyword) => keyword === "type" || keyword === "x-safe-keys"))
    return { node, merged };

  let result: SchemaObject = own;
  const kept: Schema[] = [];
  for (const member of members) {
    const target = followReferences(member, context);
    if (context.merging.has(target) || !canMerge(result, target)) kept.push(member);
    else {
      result = merge(result, target);
      merged.push(target);
    }
  }
  return merged.length === 0
    ? { node, merged }
    : { node: { ...result, allOf: kept.length > 0 ? kept : undefined }, merged };
}

function canMerge(node: SchemaObject, member: SchemaObject): boolean {
  if (!keywordsOf(member).every((keyword) => MERGEABLE.has(keyword))) return false;
  if (member.additionalProperties === undefined)
    return acceptsAll(node.additionalProperties) || declaresAllOf(node, member);
  return node.additionalProperties === undefined && !node.patternProperties && declaresAllOf(member, node);
}

function declaresAllOf(node: SchemaObject, other: SchemaObject): boolean {
  return Object.keys(other.properties ?? {}).every((key) => getOwn(node.properties, key) !== undefined);
}

function merge(node: SchemaObject, member: SchemaObject): SchemaObject {
  const properties = new Map(Object.entries(node.properties ?? {}));
  for (const [key, schema] of Object.entries(member.properties ?? {}))
    properties.set(key, both(properties.get(key) ?? true, schema));
  const required = [...new Set([...(node.required ?? []), ...(member.required ?? [])])];
  return {
    ...node,
    type: intersect(declaredTypes(node), declaredTypes(member))?.slice(),
    properties: properties.size > 0 ? Object.fromEntries(properties) : undefined,
    required: required.length > 0 ? required : undefined,
    additionalProperties: node.additionalProperties ?? member.additionalProperties,
  };
}

function both(left: Schema, right: Schema): Schema {
  if (acceptsAll(left)) return right;
  return acceptsAll(right) ? left : { allOf: [left, right] };
}
