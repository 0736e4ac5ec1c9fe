import { getOwn } from "../schema/json.js";
import { refToPointer, resolveRef } from "../schema/refs.js";
import {
  ANY,
  type ArgumentPath,
  type Pointer,
  type Schema,
  type SchemaObject,
  type TypeName,
} from "../schema/types.js";

export interface SchemaNode {
  node: SchemaObject;
  pointer: Pointer;
}

/** A node and those that describe the same value through `$ref` and composition. */
function withBranches(root: Schema, schema: Schema | undefined, pointer: Pointer, outer?: Set<Schema>): SchemaNode[] {
  if (typeof schema !== "object" || outer?.has(schema)) return [];
  if (!(schema.$ref || schema.allOf || schema.anyOf || schema.oneOf || schema.then || schema.else))
    return [{ node: schema, pointer }];
  const seen = (outer ?? new Set()).add(schema);
  const inner = (child: Schema | undefined, place: Pointer): SchemaNode[] => withBranches(root, child, place, seen);
  return [
    { node: schema, pointer },
    ...(schema.$ref ? inner(resolveRef(root, schema.$ref), refToPointer(schema.$ref) ?? []) : []),
    ...(["allOf", "anyOf", "oneOf"] as const).flatMap((key) =>
      (schema[key] ?? []).flatMap((branch, index) => inner(branch, [...pointer, key, `${index}`])),
    ),
    ...(["then", "else"] as const).flatMap((key) => inner(schema[key], [...pointer, key])),
  ];
}

function childNodes(root: Schema, { node, pointer }: SchemaNode, key: string): SchemaNode[] {
  const declared = getOwn(node.properties, key);
  if (declared !== undefined)
    return withBranches(root, declared === true ? {} : declared, [...pointer, "properties", key]);
  if (node.items && !Array.isArray(node.items) && (key === ANY || (!node.prefixItems && /^\d+$/.test(key))))
    return withBranches(root, node.items, [...pointer, "items"]);
  return withBranches(root, node.additionalProperties, [...pointer, "additionalProperties"]);
}

/** The nodes that describe an argument. None where the schema does not declare it. */
export function nodesAt(root: Schema, path: ArgumentPath): SchemaNode[] {
  let nodes = withBranches(root, root, []);
  for (const key of path) nodes = gather(nodes, (parent) => childNodes(root, parent, key));
  return nodes;
}

/** The distinct items of each node. Nearly always there is one node, and `flatMap` is slow. */
function gather<T>(nodes: SchemaNode[], itemsOf: (node: SchemaNode) => T[]): T[] {
  return nodes.length === 1 ? itemsOf(nodes[0] as SchemaNode) : [...new Set(nodes.flatMap(itemsOf))];
}

export const typesOf = (nodes: SchemaNode[]): TypeName[] =>
  gather(nodes, ({ node: { type = [] } }) => (typeof type === "string" ? [type] : [...new Set(type)]));

export const keysOf = (nodes: SchemaNode[]): string[] =>
  gather(nodes, ({ node }) => Object.keys(node.properties ?? {}));
