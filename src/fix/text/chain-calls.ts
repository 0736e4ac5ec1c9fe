import { indentAt } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { isCall, isMember, parentOf } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { insertAt, splice, wrap } from "./edits.js";
import { styleOf } from "./style.js";

interface Target {
  at: At;
  /** Whether it is the `id` of `{ id }`, which needs its key written out. */
  isShorthand?: boolean;
}

const keyFor = ({ at, isShorthand }: Target): string => (isShorthand ? `${textOf(at)}: ` : "");

/** What goes before each new call: a line break where the chain has its calls on lines of their own. */
function leadOf(at: At): string {
  const { file, node } = at;
  const members = [parentOf(at).node, isCall(node) ? node.callee : undefined];
  for (const member of members) {
    if (!member || !isMember(member)) continue;
    const gap = file.text.slice(endOf(member.object), startOf(member.property));
    if (gap.includes("\n")) return styleOf(file).eol + indentAt(file.text, startOf(member.property));
  }
  return "";
}

/** Adds method calls, such as `strict()`, after an expression. */
export function chainCalls(target: Target, calls: string[]): TextEdit[] {
  const { file, node } = target.at;
  const lead = leadOf(target.at);
  const chained = insertAt(file, endOf(node), calls.map((call) => `${lead}.${call}`).join(""));
  return target.isShorthand ? [insertAt(file, startOf(node), keyFor(target)), chained] : [chained];
}

export function wrapSchema(target: Target, before: string, after: string): TextEdit[] {
  const { file, node } = target.at;
  const edits = wrap(target.at, keyFor(target) + before, after);
  const callee = isCall(node) ? node.callee : undefined;
  if (!callee || !isMember(callee) || isCall(callee.object)) return edits;
  // A `z` on a line of its own only made sense at the head of a chain.
  const [start, end] = [endOf(callee.object), startOf(callee.property)];
  return /^\s+\.$/.test(file.text.slice(start, end)) ? [...edits, splice(file, start, end, ".")] : edits;
}
