import type * as t from "@babel/types";
import { ancestorsOf, contains, isFunction, isMember, unwrap } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import type { Followed, Mention, Part, Step } from "./follow.js";
import type { Pairing } from "./pairing.js";

/** Whether `child` runs whenever `parent` does. */
function alwaysRuns(parent: t.Node, child: t.Node): boolean {
  if (parent.type === "IfStatement" || parent.type === "ConditionalExpression") return child === parent.test;
  if (parent.type === "LogicalExpression") return child === parent.left;
  if (parent.type === "SwitchStatement") return child === parent.discriminant;
  return !isFunction(parent) && !/^(?:For|While|Block|Catch)/.test(parent.type);
}

/** Whether the code has read `read` by the time that `statement` starts, or is about to, so that the types allow it there. */
function dominates(read: At, statement: At): boolean {
  const path = [...ancestorsOf(read), read.node];
  const split = path.findLastIndex((node) => contains(node, statement.node));
  const [common, next] = [path[split], path[split + 1]];
  if (!common || !next) return false;
  if (common !== statement.node && endOf(next) > startOf(statement.node)) return false;
  if (common !== statement.node && common.type === "IfStatement" && next === common.test) {
    if (contains(common.consequent, statement.node)) return true;
  }
  const from = common === statement.node || common.type === "IfStatement" ? split : split + 1;
  return path.slice(from + 1).every((child, index) => alwaysRuns(path[from + index] as t.Node, child));
}

/** A member expression up to its last name, such as `call.function?.`. */
const stemOf = ({ at: { file, node } }: Mention): string => file.text.slice(startOf(node), startOf(node.property));

function rootOf(expression: t.Node): t.Node {
  const node = unwrap(expression);
  return isMember(node) ? rootOf(node.object) : node;
}

/** The code that gives each part of a call just before a statement, the best first. */
export function partsAt(step: Step, { mentions }: Followed, { dispatch, isText }: Pairing): Record<Part, string[]> {
  const parts: Record<Part, string[]> = { name: [], text: [], args: [] };
  for (const [variable, part] of step.variables) parts[part].push(variable);
  const inFrame = mentions.filter(({ frame, at }) => frame === step.frame && rootOf(at.node).type === "Identifier");
  for (const mention of inFrame.filter(({ at }) => dominates(at, step.at))) {
    const stem = stemOf(mention);
    if (mention.isOriginal) {
      parts.name.push(`${stem}name`);
      parts[isText ? "text" : "args"].push(stem + dispatch.key);
    }
    for (const sibling of inFrame.filter((other) => stemOf(other) === stem))
      parts[sibling.part].push(textOf(sibling.at));
  }
  return parts;
}
