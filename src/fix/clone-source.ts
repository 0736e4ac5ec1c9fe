import type * as t from "@babel/types";
import type { Intent } from "../model/issue.js";
import { ancestorsOf, isCall, isMember, lastName, parentOf, statementsOf, unwrap, type Call } from "../syntax/ast.js";
import { textOf, type At } from "../syntax/parse.js";
import { hasStructuredClone } from "../workspace/structured-clone.js";
import type { Package } from "../workspace/types.js";
import type { FixPlan } from "./planner.js";
import { removeStatement } from "./text/drop-import.js";
import { mentionsOf } from "../syntax/names.js";
import { replace, wrap } from "./text/edits.js";

type Cloning = Pick<FixPlan, "edits" | "frees">;

const isEmptyLiteral = (node: t.Node | null | undefined): boolean =>
  node?.type === "ObjectExpression" && node.properties.length === 0;

function isReference(expression: t.Node): boolean {
  const node = unwrap(expression);
  if (node.type === "LogicalExpression")
    return node.operator !== "&&" && isReference(node.left) && isEmptyLiteral(node.right);
  return node.type === "Identifier" || (isMember(node) && isReference(node.object));
}

/** Whether other code can call the function too, and give it values that cannot be cloned. */
function isShared({ file, node }: At): boolean {
  const ancestors = ancestorsOf({ file, node });
  const parent = ancestors.at(-1) as t.Node;
  if (isCall(parent)) return false;
  const id =
    node.type === "FunctionDeclaration" ? node.id : parent.type === "VariableDeclarator" ? parent.id : undefined;
  if (id?.type !== "Identifier") return true;
  return ancestors.some(({ type }) => type.startsWith("Export")) || mentionsOf(id.name, file.ast.program).length > 2;
}

/** The `{}` of `const copy = {};` where the merge into `copy` is the very next statement. */
function freshTarget(at: At<Call>): { init: t.Node; statement: t.Node } | undefined {
  const [block, statement] = ancestorsOf(at).slice(-2);
  const siblings = statementsOf(block) ?? [];
  if (statement?.type !== "ExpressionStatement") return undefined;
  const previous = siblings[siblings.indexOf(statement) - 1];
  const declarator =
    previous?.type === "VariableDeclaration" && previous.kind === "const" ? previous.declarations.at(-1) : undefined;
  const [target] = at.node.arguments;
  if (declarator?.id.type !== "Identifier" || declarator.id.typeAnnotation || !isEmptyLiteral(declarator.init))
    return undefined;
  return target?.type === "Identifier" && target.name === declarator.id.name
    ? { init: declarator.init as t.Node, statement }
    : undefined;
}

/** A merge and a clone have different types, which matters unless the result is only serialised. */
function isTypeObserved(at: At<Call>): boolean {
  const parent = parentOf(at).node;
  return at.file.language === "ts" && !(isCall(parent) && lastName(parent.callee) === "stringify");
}

function replaceCopy(at: At<Call>, source: t.Node, mayBeAbsent: boolean): Cloning | undefined {
  const { file, node } = at;
  const text = textOf({ file, node: source });
  const needsDefault = source.type !== "LogicalExpression" && (mayBeAbsent || file.language === "ts");
  const clone = `structuredClone(${!needsDefault ? text : source.type === "TSAsExpression" ? `(${text}) ?? {}` : `${text} ?? {}`})`;
  const callee = isMember(node.callee) ? node.callee.object : node.callee;
  const frees = callee.type === "Identifier" ? { file, node: callee } : undefined;
  if (isEmptyLiteral(node.arguments[0])) return isTypeObserved(at) ? undefined : { edits: [replace(at, clone)], frees };
  const fresh = freshTarget(at);
  return (
    fresh && { edits: [replace({ file, node: fresh.init }, clone), removeStatement(file, fresh.statement)], frees }
  );
}

/** Turns a plain copy into `structuredClone`, and gives any other merge a clone. No edits where neither is safe. */
export function cloneSource(
  { call, isObject, mayBeAbsent }: Extract<Intent, { do: "clone-merge" }>,
  pkg: Package,
): Cloning {
  const { file, node } = call.at;
  if (!isCall(node)) return {};
  const source = node.arguments[call.index];
  if (!source || node.arguments.some(({ type }) => type === "SpreadElement") || !isReference(source)) return {};
  if (call.helpers.some(isShared) || !pkg.files.includes(file.path) || !hasStructuredClone(pkg, file)) return {};

  const isCopy = call.copies && isObject && call.index === 1 && node.arguments.length === 2;
  const copy = isCopy ? replaceCopy({ file, node }, source, mayBeAbsent) : undefined;
  return copy ?? { edits: wrap({ file, node: source }, "structuredClone(", ")") };
}
