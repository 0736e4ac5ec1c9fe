import type * as t from "@babel/types";
import { isAlwaysThere } from "../facts/accepted-text.js";
import type { Merge } from "../facts/merges.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { nameOf } from "../facts/steps.js";
import { inputsOf } from "../facts/usage.js";
import type { Fix } from "../rules/rule.js";
import type { Schema } from "../schema/types.js";
import { ancestorsOf, isCall, isMember, lastName, unwrap, type Call } from "../syntax/ast.js";
import { eventsOf, stackOf, type EventOf } from "../interpret/events.js";
import { textOf, type At } from "../syntax/parse.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, optionsOf, type Input, type Value } from "../interpret/values.js";
import { hasStructuredClone } from "../workspace/structured-clone.js";
import type { Package } from "../workspace/types.js";
import { removeStatement } from "./text/drop-import.js";
import { mentionsOf } from "../syntax/names.js";
import { replace, wrap } from "./text/edits.js";

type Cloning = Pick<Fix, "edits" | "frees">;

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

/** Whether the value is the caller's JSON and nothing else, on every call. */
function isPlainData(value: Value, input: Input, call: EventOf<"call">, { events }: Trace): boolean {
  const isEmpty = (one: Value): boolean => is(one, "object") && one.props.size === 0 && one.spreads.length === 0;
  const overlaps = ({ path }: Input): boolean => path.every((key, index) => key === (input.path[index] ?? key));
  return (
    optionsOf(value).every((one) => one === input || isEmpty(one) || (isPrimitive(one) && !one)) &&
    !eventsOf(events, "write").some(({ target }) => inputsOf(target).some(overlaps)) &&
    stackOf(call).every(({ frame }, depth) => depth === 0 || !frame.callee || !isShared(frame.callee.at))
  );
}

/** The `{}` of `const copy = {};` where the merge into `copy` is the very next statement. */
function freshTarget(at: At<Call>): { init: t.Node; statement: t.Node } | undefined {
  const [block, statement] = ancestorsOf(at).slice(-2);
  const siblings: t.Node[] =
    block?.type === "BlockStatement" ? block.body : block?.type === "SwitchCase" ? block.consequent : [];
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
  const parent = ancestorsOf(at).at(-1) as t.Node;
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
export function cloneSource({ call, input }: Merge, schema: Schema, trace: Trace, pkg: Package): Cloning {
  if (!call || !isCall(call.at.node)) return {};
  const { file, node } = call.at;
  const index = call.args.findIndex((arg) => inputsOf(arg).includes(input));
  const source = node.arguments[index];
  if (!source || node.arguments.some(({ type }) => type === "SpreadElement") || !isReference(source)) return {};
  if (!isPlainData(call.args[index], input, call, trace) || !pkg.files.includes(file.path)) return {};
  if (!hasStructuredClone(pkg, file)) return {};

  const isObject = input.path.length === 0 || typesOf(nodesAt(schema, input.path)).join() === "object";
  const isCopy =
    isObject &&
    index === 1 &&
    node.arguments.length === 2 &&
    /(?:assign|[./]merge)(?:\.js)?$/.test(nameOf(call.callee));
  const copy = isCopy ? replaceCopy({ file, node }, source, !isAlwaysThere(schema, input.path)) : undefined;
  return copy ?? { edits: wrap({ file, node: source }, "structuredClone(", ")") };
}
