import type { IfStatement, Node } from "@babel/types";
import { ancestorsOf, contains, exitOf, isWithin, unwrap } from "../syntax/ast.js";
import { stackOf, type Event, type EventOf } from "../interpret/events.js";
import { textOf } from "../syntax/parse.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, optionsOf, type Value } from "../interpret/values.js";
import { hasNode } from "../syntax/walk.js";
import { inputsOf, valuesOf } from "./usage.js";

/** The top-level field that a value is, where it can be nothing else that is defined. */
function fieldOf(value: Value): string | undefined {
  const [only, ...others] = optionsOf(value).filter((option) => option !== undefined);
  return others.length === 0 && is(only, "input") && only.path.length === 1 ? only.path[0] : undefined;
}

/** The field whose absence makes a condition true: `!x`, `x === undefined`, `typeof x !== "string"`. */
function absentField(condition: Value): string | undefined {
  if (!is(condition, "opaque") || condition.origin.op !== "operator") return undefined;
  const { operator, operands } = condition.origin;
  const [left, right] = operands;
  if (operator === "!") return fieldOf(left);
  if ((operator === "===" && right === undefined) || (operator === "==" && (right ?? null) === null))
    return fieldOf(left);
  const type = optionsOf(left).find((option) => option !== "undefined");
  const isTypeOf = is(type, "opaque") && type.origin.op === "operator" && type.origin.operator === "typeof";
  const isMismatch = operator.startsWith("!=") && typeof right === "string" && right !== "undefined";
  return isTypeOf && isMismatch && "operands" in type.origin ? fieldOf(type.origin.operands[0]) : undefined;
}

const isGuarded = (node: Node): boolean =>
  node.type === "ConditionalExpression" || (node.type === "LogicalExpression" && node.operator !== "||");

function rejectionOf({ at: { file, node } }: Event): IfStatement | undefined {
  if (node.type !== "IfStatement") return undefined;
  const exit = exitOf(node.consequent);
  const isRefusal = exit === "return" && /error|required|refusal/i.test(textOf({ file, node: node.consequent }));
  const hasWayOut =
    node.consequent.type === "BlockStatement" && node.consequent.body.some(({ type }) => type === "IfStatement");
  return (exit === "throw" || isRefusal) && !hasWayOut ? node : undefined;
}

function dereferencedField({ at, receiver, method }: EventOf<"call">): string | undefined {
  const { node } = at;
  const isPlain = node.type === "CallExpression" && unwrap(node.callee).type === "MemberExpression";
  const field = isPlain && method !== undefined ? fieldOf(receiver) : undefined;
  const mayBeSkipped = (outer: Node): boolean => outer.type === "LogicalExpression" && contains(outer.right, node);
  return field === undefined || ancestorsOf(at).some(mayBeSkipped) ? undefined : field;
}

const isBranch = ({ kind, at }: Event): boolean =>
  kind === "test" || kind === "fallback" || (kind === "compare" && at.node.type === "SwitchStatement");

/** The top-level fields without which every call fails: the handler rejects it, or calls a method of `undefined`. */
export function neededFields({ events }: Trace): string[] {
  const canFail = (event: Event): boolean =>
    event.kind === "call" ? fieldOf(event.receiver) !== undefined : event.kind === "test";
  if (!events.some(canFail)) return [];
  const needed = new Set<string>();
  const handled = new Set<string | undefined>();
  const branches: Event[] = [];
  for (const event of events) {
    if (event.kind === "write" && typeof event.key === "string") handled.add(event.key);
    if (event.kind !== "call" && !isBranch(event)) continue;
    const places = branches.length > 0 ? [event.at, ...stackOf(event).map(({ at }) => at)] : [];
    const isCertain = !branches.some(
      ({ at }) =>
        at.node !== event.at.node && places.some((place) => isWithin(place, at) && !contains(place.node, at.node)),
    );
    const rejection = rejectionOf(event);
    const fields =
      event.kind === "call"
        ? [dereferencedField(event)]
        : event.kind === "test" && rejection && !hasNode(rejection.test, isGuarded)
          ? optionsOf(event.value).map(absentField)
          : [];
    for (const field of fields) if (isCertain && field !== undefined && !handled.has(field)) needed.add(field);
    if (event.kind === "call") continue;

    // `!a || !b` is a condition, which its own test event speaks for.
    const looked =
      event.kind === "fallback" ? inputsOf(event.first) : valuesOf(event).flatMap((value) => inputsIn(value));
    for (const { path } of looked) handled.add(path[0]);
    branches.push(event);
    // From here on, a call may have been answered already.
    if (!rejection && hasNode(event.at.node, ({ type }) => type === "ReturnStatement" || type === "BreakStatement"))
      break;
  }
  return [...needed];
}
