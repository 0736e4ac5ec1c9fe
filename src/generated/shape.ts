import type { Node } from "@babel/types";

export interface Shape {
  /** A digest of the syntax tree that no formatter changes. */
  output: string;
  /** The identifiers in it, other than property names. */
  uses: Set<string>;
}

const LAYOUT = new Set([
  "start",
  "end",
  "loc",
  "range",
  "extra",
  "shorthand",
  "comments",
  "leadingComments",
  "innerComments",
  "trailingComments",
  "exportKind",
]);

/** `rename` gives the name that a variable counts as. */
export function shapeOf(statement: Node, rename?: (name: string) => string): Shape {
  const uses = new Set<string>();

  function hashValue(value: unknown): number {
    if (typeof value !== "object" || value === null) return hashText(String(value));
    if (Array.isArray(value)) {
      const items = (value as (Node | null)[]).filter((item) => item?.type !== "EmptyStatement");
      return items.reduce((hash, item) => mix(hash, hashValue(item)), 1);
    }
    let node = unwrap(value as Node);
    if (node.type === "Identifier") uses.add(node.name);
    if (node.type === "Identifier" && rename) node = { ...node, name: rename(node.name) };
    if (node.type === "RegExpLiteral") return hashText(`/${node.pattern}/${[...node.flags].toSorted().join("")}`);
    if (node.type === "LogicalExpression")
      return mix(hashText(node.operator), hashValue(operands(node, node.operator)));
    const text = stringValueOf(node);
    if (text !== undefined) return hashText(`"${text}`);

    // A sum, because parsers differ in the order of a node's fields and in the empty ones that they add.
    let sum = 0;
    for (const field of Object.keys(node)) {
      const child = (node as unknown as Record<string, unknown>)[field];
      if (!child || LAYOUT.has(field) || (Array.isArray(child) && child.length === 0)) continue;
      const isName = (field === "key" || field === "property") && !("computed" in node && node.computed);
      sum = (sum + mix(hashText(field), isName ? hashText(nameOf(child as Node)) : hashValue(child))) | 0;
    }
    return sum;
  }

  return { output: (hashValue(statement) >>> 0).toString(16).padStart(8, "0"), uses };
}

/** The value of a string, however it is quoted. */
export function stringValueOf(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  const isPlainTemplate = node?.type === "TemplateLiteral" && node.expressions.length === 0;
  return isPlainTemplate ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

function nameOf(key: Node): string {
  if (key.type === "Identifier") return key.name;
  return "value" in key ? String(key.value) : key.type;
}

function unwrap(node: Node): Node {
  if (node.type === "ParenthesizedExpression") return unwrap(node.expression);
  return node.type === "TSParenthesizedType" ? unwrap(node.typeAnnotation) : node;
}

function operands(expression: Node, operator: string): Node[] {
  const node = unwrap(expression);
  if (node.type !== "LogicalExpression" || node.operator !== operator) return [node];
  return [...operands(node.left, operator), ...operands(node.right, operator)];
}

function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

function mix(first: number, second: number): number {
  const hash = Math.imul(Math.imul(first, 0x9e3779b1) ^ second, 0x85ebca6b);
  const spread = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return spread ^ (spread >>> 16);
}
