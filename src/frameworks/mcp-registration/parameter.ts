import type * as t from "@babel/types";
import { isReassigned } from "../../syntax/chains.js";
import { boundNames, isFunction } from "../../syntax/ast.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { identifiersIn } from "../../syntax/names.js";

/** The parameter in which a handler takes its arguments. */
export interface Parameter {
  /** All of it, with its type and its default. */
  whole: t.Node;
  target: t.Identifier | t.ObjectPattern;
  /** The target's code without its type. */
  code: string;
  /** Where that code ends. */
  end: number;
  type: t.TSType | undefined;
  /** The statement, or the arrow's expression body, that comes first. */
  head: At;
}

function isRedeclared({ body }: t.Function, names: string[]): boolean {
  let found = body.type === "BlockStatement" && body.body.flatMap(boundNames).some((name) => names.includes(name));
  walk(body, (node) => {
    found ||=
      node.type === "VariableDeclaration" &&
      node.kind === "var" &&
      boundNames(node).some((name) => names.includes(name));
    return !isFunction(node);
  });
  return found;
}

/** Undefined where the handler takes no arguments, or takes them in a way that cannot move into its body. */
export function parameterOf({ file, node: handler }: At<t.Function>): Parameter | undefined {
  const [whole, ...others] = handler.params.filter((one) => one.type !== "Identifier" || one.name !== "this");
  const target = whole?.type === "AssignmentPattern" ? whole.left : whole;
  const first = handler.body.type === "BlockStatement" ? handler.body.body[0] : handler.body;
  if (!whole || !first || (target?.type !== "Identifier" && target?.type !== "ObjectPattern")) return undefined;
  const names = boundNames(target);
  const isNeededEarly = others.flatMap(identifiersIn).some(({ name }) => names.includes(name));
  if (target.type === "ObjectPattern" && (isNeededEarly || isRedeclared(handler, names))) return undefined;
  const annotation = target.typeAnnotation?.type === "TSTypeAnnotation" ? target.typeAnnotation : undefined;
  const code = file.text
    .slice(startOf(target), annotation ? startOf(annotation) : endOf(target))
    .replace(/[?\s]+$/, "");
  const end = startOf(target) + code.length;
  return { whole, target, code, end, type: annotation?.typeAnnotation, head: { file, node: first } };
}

/** The statement that takes a destructured parameter's place. */
export function destructure({ target, code }: Parameter, handler: t.Function, source: string): string {
  const isChanged = boundNames(target).some((name) => isReassigned(handler.body, [name]));
  return `${isChanged ? "let" : "const"} ${code} = ${source};`;
}
