import type * as t from "@babel/types";
import { isFunction, lastName, walk } from "../ast.js";
import type { SourceFile } from "../parse.js";

const countsByFile = new WeakMap<SourceFile, Map<string, number>>();

function countAssignments(program: t.Node): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (node: t.Node): void => {
    const target =
      node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" ? node.argument : undefined;
    const name = target && lastName(target);
    if (!target || !name || (target.type === "MemberExpression" && target.computed)) return;
    const key = target.type === "Identifier" ? name : `.${name}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  };
  walk(program, (node) => {
    if (node.type === "ClassMethod" && node.kind === "constructor") return true;
    if (!isFunction(node)) return true;
    walk(node, (inner) => !(inner.type === "ClassMethod" && inner.kind === "constructor") && count(inner));
    return false;
  });
  return counts;
}

/** How many places inside functions assign to a variable (`name`) or a property (`.name`), constructors aside. */
export function assignmentsTo(file: SourceFile, name: string): number {
  let counts = countsByFile.get(file);
  if (!counts) countsByFile.set(file, (counts = countAssignments(file.ast.program)));
  return counts.get(name) ?? 0;
}
