import type * as t from "@babel/types";
import type { Invocation } from "../../interpret/machine.js";
import { is, optionsOf, type Value } from "../../interpret/values.js";
import { isMember, parentOf } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";

// Most code that reads a call only copies its name, as when a conversation is converted for another provider.
// Every tool's call goes the same way through such code, so it is followed once for all of them.

/** Whether a value is the name, or a text that is made from it. */
export const spellsName = (value: Value, name: string): boolean =>
  typeof value === "string"
    ? value.includes(name)
    : is(value, "choice") && value.options.some((one) => spellsName(one, name));

const isComputedKey = (parent: t.Node, node: t.Node): boolean => "key" in parent && parent.key === node;

/** Whether what the code around an expression does can depend on how that is spelt. */
export function isExamined(at: At): boolean {
  const { node } = parentOf(at);
  if (node.type === "BinaryExpression") return node.operator !== "+";
  return isMember(node) || node.type.startsWith("Switch") || isComputedKey(node, at.node);
}

const entriesOf = (value: Value): Value[] =>
  is(value, "array") ? value.items : is(value, "set") ? [...value.entries.keys()] : [];

/** The same for a built-in's call, such as `tools.get(name)` or `names.includes("finish")`. */
export const examinesName = ({ callee, receiver, method, args }: Invocation, name: string): boolean =>
  !is(callee, "function") &&
  method !== "push" &&
  [...args, ...optionsOf(receiver).flatMap(entriesOf)].some((value) => spellsName(value, name));
