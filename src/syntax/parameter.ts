import type * as t from "@babel/types";
import { boundNames, parentOf } from "./ast.js";
import { isReassigned } from "./chains.js";
import { claimName, namesIn } from "./names.js";
import { endOf, startOf, type At } from "./parse.js";
import { bindingOf } from "./scope.js";
import { walk } from "./walk.js";

/** A function's first parameter: a name, or a pattern that can move into the body and leave a name in its place. */
interface Parameter {
  /** All of it, with its type and its default. */
  whole: t.Node;
  /** The name or the pattern. */
  target: t.Node;
  /** The target's code without its type. */
  code: string;
  type: t.TSType | undefined;
  /** Set for a pattern: what declares it in the body. */
  keyword?: "const" | "let" | "var";
}

/** Undefined where moving the pattern into the body would change what a name means. */
function keywordFor(pattern: t.Node, others: t.Node[], { file, node }: At<t.Function>): Parameter["keyword"] {
  const names = boundNames(pattern);
  const declarationsOf = (name: string): t.Node[] => {
    const binding = node.body.type === "BlockStatement" ? bindingOf({ file, node: node.body }, name) : undefined;
    return binding?.scope === node.body ? binding.declarations : [];
  };
  const isVar = (declaration: t.Node): boolean =>
    (parentOf({ file, node: declaration }).node as t.VariableDeclaration).kind === "var";
  const inDefaults: string[] = [];
  for (const parameter of node.params)
    walk(parameter, (inner) => void (inner.type === "AssignmentPattern" && inDefaults.push(...namesIn(inner.right))));
  const isShadowed = inDefaults.some((name) => !names.includes(name) && declarationsOf(name).length > 0);
  const isNeededEarly = others.some((other) => names.some((name) => namesIn(other).has(name)));
  const again = names.flatMap(declarationsOf);
  if (isShadowed || isNeededEarly || !again.every(isVar)) return undefined;
  return again.length > 0 ? "var" : names.some((name) => isReassigned(node.body, [name])) ? "let" : "const";
}

export function parameterOf({ file, node }: At<t.Function>): Parameter | undefined {
  const [whole, ...others] = node.params.filter((one) => one.type !== "Identifier" || one.name !== "this");
  const target = whole?.type === "AssignmentPattern" ? whole.left : whole;
  const isPattern = target?.type === "ObjectPattern" || target?.type === "ArrayPattern";
  if (!whole || (!isPattern && target?.type !== "Identifier")) return undefined;
  const keyword = isPattern ? keywordFor(target, others, { file, node }) : undefined;
  if (isPattern && !keyword) return undefined;
  const annotation = target.typeAnnotation?.type === "TSTypeAnnotation" ? target.typeAnnotation : undefined;
  const code = file.text.slice(startOf(target), annotation ? startOf(annotation) : endOf(target));
  return { whole, target, code: code.replace(/[?\s]+$/, ""), type: annotation?.typeAnnotation, keyword };
}

/** The parameter of a registered tool's handler, where it is a plain way to take an object and there is code to use it. */
export function objectParameterOf(handler: At<t.Function>): Parameter | undefined {
  const parameter = headOf(handler) && parameterOf(handler);
  return parameter?.target.type === "ArrayPattern" || parameter?.keyword === "var" ? undefined : parameter;
}

/** The first parameter's name or, where it has none, the first of the wanted names that is free. */
export function parameterName(owner: At<t.Function>, ...wanted: [string, ...string[]]): string {
  const target = parameterOf(owner)?.target;
  return target?.type === "Identifier" ? target.name : claimName(namesIn(owner.node), ...wanted);
}

/** The statement, or the arrow's expression body, that comes first. */
export function headOf({ file, node: { body } }: At<t.Function>): At | undefined {
  const node = body.type === "BlockStatement" ? body.body[0] : body;
  return node && { file, node };
}
