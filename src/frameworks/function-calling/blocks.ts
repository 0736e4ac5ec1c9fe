import type * as t from "@babel/types";
import { namesIn } from "../../syntax/names.js";
import { ancestorsOf, boundNames, contains, statementsOf } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";

/** The statements that follow a node, in each block around it up to `outermost`. */
export function statementsAfter(at: At, outermost: t.Node): t.Node[] {
  const lists = ancestorsOf(at).flatMap((node) => (contains(outermost, node) ? (statementsOf(node) ?? []) : []));
  return lists.filter((node) => startOf(node) >= endOf(at.node));
}

export const mentionsAny = (node: t.Node, names: Iterable<string>): boolean => {
  const own = namesIn(node);
  return [...names].some((name) => own.has(name));
};

export function declaredIn(nodes: t.Node[]): string[] {
  const names: string[] = [];
  for (const root of nodes) {
    walk(root, (node) => {
      if (node.type === "VariableDeclaration") names.push(...boundNames(node));
      if (node.type === "CatchClause" && node.param) names.push(...boundNames(node.param));
    });
  }
  return names;
}

export const isLog = (at: At): boolean => /^(?:console|(?:this\.)?_?(?:log|\w*[lL]ogger))[.(]/.test(textOf(at));
