import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import { boundNames, isFunction } from "../../syntax/ast.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { insertAt } from "./edits.js";
import { isReassigned } from "../../syntax/chains.js";
import { namesIn } from "../../syntax/names.js";

/** The names that a function's body declares with `var`, and those that it declares otherwise at its top. */
function declaredIn({ body }: t.Function): { hoisted: string[]; lexical: string[] } {
  const isVar = (node: t.Node): boolean => node.type === "VariableDeclaration" && node.kind === "var";
  const hoisted: string[] = [];
  walk(body, (node) => {
    if (isVar(node)) hoisted.push(...boundNames(node));
    return !isFunction(node);
  });
  const statements = body.type === "BlockStatement" ? body.body : [];
  return { hoisted, lexical: statements.filter((node) => !isVar(node)).flatMap(boundNames) };
}

/** The keyword with which a parameter's pattern can move into the body. Undefined where that would change a name. */
export function unpackingKeyword(owner: t.Function, pattern: t.Node): "const" | "let" | "var" | undefined {
  const names = boundNames(pattern);
  const { hoisted, lexical } = declaredIn(owner);
  const inDefaults = new Set<string>();
  for (const parameter of owner.params) {
    walk(parameter, (node) => {
      if (node.type === "AssignmentPattern") for (const name of namesIn(node.right)) inDefaults.add(name);
    });
  }
  const isShadowed = [...hoisted, ...lexical].some((name) => inDefaults.has(name) && !names.includes(name));
  const isNeededEarly = owner.params.slice(1).some((other) => names.some((name) => namesIn(other).has(name)));
  if (isShadowed || isNeededEarly || lexical.some((name) => names.includes(name))) return undefined;
  if (hoisted.some((name) => names.includes(name))) return "var";
  return names.some((name) => isReassigned(owner.body, [name])) ? "let" : "const";
}

/** Gives a function's first parameter a name. If it was a pattern, `unpacking` is the statement that takes its place. */
export function nameParameter({ file, node }: At<t.Function>, name: string): { edit: TextEdit; unpacking?: string } {
  const [pattern] = node.params;
  if (!pattern)
    return { edit: insertAt(file, file.text.indexOf("(", "key" in node ? endOf(node.key) : startOf(node)) + 1, name) };
  const annotation = "typeAnnotation" in pattern ? pattern.typeAnnotation : undefined;
  const [start, end] = [startOf(pattern), annotation ? startOf(annotation) : endOf(pattern)];
  return {
    edit: { file: file.path, start, end, text: name },
    unpacking: `${unpackingKeyword(node, pattern) ?? "const"} ${file.text.slice(start, end)} = ${name};`,
  };
}
