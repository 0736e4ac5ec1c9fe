import type { Node } from "@babel/types";
import { stringValueOf } from "../generated/shape.js";
import { addTo } from "../schema/collections.js";
import { isCall, keyName, unwrap } from "../syntax/ast.js";
import type { At, SourceFile } from "../syntax/parse.js";
import { ownNodesOf } from "../syntax/vendored.js";
import { perObject } from "../workspace/cache.js";

/** How a name can be written where something is given it, the likeliest to define a tool first. */
export const SPELLING_KINDS = ["property", "argument", "key", "constant"] as const;

export interface Spelling {
  at: At;
  kind: (typeof SPELLING_KINDS)[number];
}

const NAME_KEY = /^(?:id|key|method|tool|.*name)$/i;
/** Calls that take a name to look it up or to show it. */
const ONLY_MENTIONS = /^(?:has|get|includes|startsWith|endsWith|delete|log|info|debug|warn|error|require|describe)$/;

function spellingsAt(node: Node, add: (literal: Node | null | undefined, kind: Spelling["kind"]) => void): void {
  const kindUnder = (key = ""): Spelling["kind"] => (NAME_KEY.test(key) ? "property" : "constant");
  switch (node.type) {
    case "ObjectProperty":
    case "ClassProperty":
      return add(node.value, kindUnder(keyName(node.key, node.computed)));
    case "AssignmentExpression":
      return add(node.right, kindUnder("property" in node.left ? keyName(node.left.property, false) : ""));
    case "VariableDeclarator":
      return add(node.init, "constant");
    case "TSEnumMember":
      return add(node.initializer, "constant");
    case "ReturnStatement":
      return add(node.argument, "constant");
    case "ArrayExpression":
      // A row of a table, as in `["get_note", schema, handler]`.
      if (node.elements.some((item) => item && stringValueOf(item) === undefined)) add(node.elements[0], "argument");
      return;
    default: {
      if (!isCall(node) && node.type !== "NewExpression") return;
      const method = "property" in node.callee ? keyName(node.callee.property, false) : undefined;
      if (node.arguments.length < 2 || ONLY_MENTIONS.test(method ?? "")) return;
      for (const argument of node.arguments) add(argument, "argument");
    }
  }
}

const indexed = perObject(indexOf);

function indexOf(file: SourceFile): Map<string, Spelling[]> {
  const index = new Map<string, Spelling[]>();
  const add = (name: string | undefined, node: Node, kind: Spelling["kind"]): void => {
    if (name !== undefined) addTo(index, name, { at: { file, node }, kind });
  };
  const addValue: Parameters<typeof spellingsAt>[1] = (value, kind) =>
    value && add(stringValueOf(unwrap(value)), unwrap(value), kind);
  for (const node of ownNodesOf(file)) {
    spellingsAt(node, addValue);
    if (node.type === "ObjectProperty" && !node.value.type.endsWith("Literal"))
      add(keyName(node.key, node.computed), node.key, "key");
  }
  return index;
}

/** The places in a file where something is given this name. A comparison with it, or a list of names, is none. */
export function spellingsOf(name: string, file: SourceFile): Spelling[] {
  return indexed(file).get(name) ?? [];
}
