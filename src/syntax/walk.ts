import type * as t from "@babel/types";
import type { SourceFile } from "./parse.js";

const LEAVES = new Set(["StringLiteral", "NumericLiteral", "BooleanLiteral", "TemplateElement", "ThisExpression"]);

const isNode = (value: unknown): value is t.Node =>
  typeof value === "object" && value !== null && typeof (value as t.Node).type === "string";

function addChildren(node: t.Node, children: t.Node[]): t.Node[] {
  // Looking through all fields is slow, and these make up most of any tree.
  switch (node.type) {
    case "Identifier":
      if (node.typeAnnotation || node.decorators) break;
      return children;
    case "MemberExpression":
      children.push(node.object, node.property);
      return children;
    case "ObjectProperty":
      if (node.decorators) break;
      children.push(node.key, node.value);
      return children;
    case "ObjectExpression":
      for (const property of node.properties) children.push(property);
      return children;
    case "BinaryExpression":
    case "LogicalExpression":
    case "AssignmentExpression":
      children.push(node.left, node.right);
      return children;
    case "ExpressionStatement":
      children.push(node.expression);
      return children;
    case "VariableDeclaration":
      for (const declarator of node.declarations) children.push(declarator);
      return children;
    case "VariableDeclarator":
      children.push(node.id);
      if (node.init) children.push(node.init);
      return children;
    case "BlockStatement":
      if (node.directives.length > 0) break;
      for (const statement of node.body) children.push(statement);
      return children;
    case "CallExpression":
      if (node.typeParameters) break;
      children.push(node.callee);
      for (const argument of node.arguments) children.push(argument);
      return children;
  }
  for (const child of Object.values(node) as unknown[]) {
    if (typeof child !== "object" || child === null) continue;
    if (!Array.isArray(child)) {
      if (isNode(child)) children.push(child);
    } else for (const item of child) if (isNode(item)) children.push(item);
  }
  return children;
}

export const childrenOf = (node: t.Node): t.Node[] => addChildren(node, []);

/** Visits every node in source order, without recursion. Return false to skip a node's children. */
export function walk(root: t.Node, visit: (node: t.Node) => boolean | void): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node) === false || LEAVES.has(node.type)) continue;
    let low = pending.length;
    for (let high = addChildren(node, pending).length - 1; low < high; low++, high--) {
      const swapped = pending[low] as t.Node;
      pending[low] = pending[high] as t.Node;
      pending[high] = swapped;
    }
  }
}

/** Whether `root` or any node under it passes a test. */
export function hasNode(root: t.Node, isWanted: (node: t.Node) => boolean): boolean {
  let found = false;
  walk(root, (node) => !(found ||= isWanted(node)));
  return found;
}

/** Visits only the nodes whose text holds a match of a global pattern, which in a large bundle are few. */
export function walkAround({ text, ast }: SourceFile, pattern: RegExp, visit: (node: t.Node) => void): void {
  const offsets = Array.from(text.matchAll(pattern), ({ index }) => index);
  walk(ast.program, (node) => {
    let [low, high] = [0, offsets.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((offsets[middle] as number) < (node.start ?? 0)) low = middle + 1;
      else high = middle;
    }
    return (offsets[low] ?? Infinity) < (node.end ?? 0) && visit(node);
  });
}
