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
export function withBranches(
  root: Schema,
  schema: Schema | undefined,
  pointer: Pointer,
  seen = new Set<Schema>(),
): SchemaNode[] {
  if (typeof schema !== "object" || seen.has(schema)) return [];
  if (!(schema.$ref || schema.allOf || schema.anyOf || schema.oneOf || schema.then || schema.else))
    return [{ node: schema, pointer }];
  seen.add(schema);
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
  if (key === ANY && node.items && !Array.isArray(node.items))
    return withBranches(root, node.items, [...pointer, "items"]);
  return withBranches(root, node.additionalProperties, [...pointer, "additionalProperties"]);
}

/** The nodes that describe an argument. None where the schema does not declare it. */
export function nodesAt(root: Schema, path: ArgumentPath): SchemaNode[] {
  let nodes = withBranches(root, root, []);
  for (const key of path) nodes = nodes.flatMap((parent) => childNodes(root, parent, key));
  return nodes;
}

export const typesOf = (nodes: SchemaNode[]): TypeName[] => [...new Set(nodes.flatMap(({ node }) => node.type ?? []))];

export const keysOf = (nodes: SchemaNode[]): string[] => [
  ...new Set(nodes.flatMap(({ node }) => Object.keys(node.properties ?? {}))),
];
