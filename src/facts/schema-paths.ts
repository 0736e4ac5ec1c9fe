import { firstOfEach } from "../schema/collections.js";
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
function withBranches(root: Schema, start: Schema | undefined, place: Pointer): SchemaNode[] {
  const nodes: SchemaNode[] = [];
  let seen: Set<Schema> | undefined;
  const add = (node: Schema | undefined, pointer: Pointer): void => {
    if (typeof node !== "object" || seen?.has(node)) return;
    nodes.push({ node, pointer });
    if (!(node.$ref || node.allOf || node.anyOf || node.oneOf || node.then || node.else)) return;
    (seen ??= new Set()).add(node);
    if (node.$ref) add(resolveRef(root, node.$ref), refToPointer(node.$ref) ?? []);
    for (const key of ["allOf", "anyOf", "oneOf"] as const)
      node[key]?.forEach((branch, index) => add(branch, [...pointer, key, `${index}`]));
    for (const key of ["then", "else"] as const) if (node[key]) add(node[key], [...pointer, key]);
  };
  add(start, place);
  return nodes;
}

function childNodes(root: Schema, { node, pointer }: SchemaNode, key: string): SchemaNode[] {
  const declared = getOwn(node.properties, key);
  if (declared !== undefined)
    return withBranches(root, declared === true ? {} : declared, [...pointer, "properties", key]);
  if (node.items && !Array.isArray(node.items) && (key === ANY || (!node.prefixItems && /^\d+$/.test(key))))
    return withBranches(root, node.items, [...pointer, "items"]);
  return withBranches(root, node.additionalProperties, [...pointer, "additionalProperties"]);
}

/** The nodes that describe what is under `key` in a value that `nodes` describe. */
export function nodesUnder(root: Schema, nodes: SchemaNode[], key: string): SchemaNode[] {
  const children = gather(nodes, (parent) => childNodes(root, parent, key));
  // Branches that lead to one definition would otherwise multiply at each level.
  return nodes.length > 1 ? firstOfEach(children, ({ node }) => node) : children;
}

/** The nodes that describe an argument. None where the schema does not declare it. */
export const nodesAt = (root: Schema, path: ArgumentPath): SchemaNode[] =>
  path.reduce((nodes, key) => nodesUnder(root, nodes, key), withBranches(root, root, []));

/** The distinct items of each node. Nearly always there is one node, and `flatMap` is slow. */
function gather<T>(nodes: SchemaNode[], itemsOf: (node: SchemaNode) => T[]): T[] {
  return nodes.length === 1 ? itemsOf(nodes[0] as SchemaNode) : [...new Set(nodes.flatMap(itemsOf))];
}

export const typesOf = (nodes: SchemaNode[]): TypeName[] =>
  gather(nodes, ({ node: { type = [] } }) => (typeof type === "string" ? [type] : [...new Set(type)]));

export const keysOf = (nodes: SchemaNode[]): string[] =>
  gather(nodes, ({ node }) => Object.keys(node.properties ?? {}));
