import type * as t from "@babel/types";
import { boundNames, isMember, keyName, unwrap } from "./ast.js";
import { hasNode } from "./walk.js";

/** A variable and the properties read from it: `["request", "params", "arguments"]`. */
export type Chain = readonly [string, ...string[]];

export function isChain(expression: t.Node, chain: readonly string[]): boolean {
  const node = unwrap(expression);
  if (chain.length === 1) return node.type === "Identifier" && node.name === chain[0];
  return (
    isMember(node) && keyName(node.property, node.computed) === chain.at(-1) && isChain(node.object, chain.slice(0, -1))
  );
}

/** Whether anything under `root` may give the chain another value. Shadowing is ignored, to be safe. */
export function isReassigned(root: t.Node, chain: Chain): boolean {
  return hasNode(root, (node) => {
    const isLoop = node.type === "ForOfStatement" || node.type === "ForInStatement";
    const target =
      node.type === "AssignmentExpression" || isLoop
        ? node.left
        : node.type === "UpdateExpression"
          ? node.argument
          : undefined;
    if (!target || target.type === "VariableDeclaration") return false;
    return (
      boundNames(target).includes(chain[0]) || chain.some((_, index) => isChain(target, chain.slice(0, index + 1)))
    );
  });
}
