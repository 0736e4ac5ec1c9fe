import type * as t from "@babel/types";
import { isCall } from "../syntax/ast.js";
import { isSamePlace, type Check, type Place } from "./events.js";
import { Abort, Found, isThrown, thrownAt, unlessFound } from "./exceptions.js";
import { callValue } from "./calls.js";
import { atOf, type Machine } from "./machine.js";
import type { Invocation } from "./frames.js";
import type { Hooks } from "./hooks.js";
import { equals } from "./operators.js";
import { heldIn, reportsError, serialisedIn } from "./provenance.js";
import { carriesInput } from "./pruning.js";
import type { Trace } from "./trace.js";
import { failureOf, validationLibraryOf } from "./validators.js";
import { choice, is, mapOptions, optionsOf, settled, truthOf, unknown, type Value } from "./values.js";

/** A call that is followed with some of its checks made to fail. */
export interface FailingRun extends Trace {
  /** Those checks, as this run made them. */
  failed: Check[];
  /** Which of the watched expressions were evaluated. */
  reached: Place[];
  evaluated: Set<t.Node>;
}

export const ASSERTS =
  /^(?:assert(?:[./]strict)?(?:\.(?:ok|equal|strictEqual))?|(?:tiny-|ts-)?invariant(?:\.invariant)?)$/;
const ASKS = /\.(?:is\w*|check|allows|validate|getSchema)$/i;
const EQUALITY = /^[=!]==?$/;

const mayThrow = (node: t.Node): boolean => isCall(node) || /^(?:Await|Yield|Conditional)Expression$/.test(node.type);

/** A schema or a compiled validator, as opposed to a lookup that may have found none, or a verdict on something else. */
const isValidator = (value: Value): boolean =>
  optionsOf(value).every((one) => {
    if (!is(one, "opaque") || one.tainted || one.origin.op !== "call" || !validationLibraryOf(one)) return false;
    const { callee } = one.origin;
    return is(callee, "opaque") && callee.origin.op !== "call" && !ASKS.test(callee.name ?? "");
  });

/** The words of a failed check, or any text with words of its own, which cannot be empty. */
const isMessage = (value: Value, failed: Check[]): boolean =>
  optionsOf(value).every((one) => {
    if (!is(one, "opaque")) return typeof one === "string" && one !== "";
    const { origin } = one;
    if (origin.op === "text") return origin.parts.some((part) => isMessage(part, failed));
    const isOfVerdict = origin.op === "member" && failed.some(({ verdict }) => verdict === origin.object);
    return isOfVerdict && /^(?:message|summary|refusal)$/.test(String(origin.key));
  });

const isOfValidator = (value: Value, key: RegExp): boolean =>
  is(value, "opaque") &&
  value.origin.op === "member" &&
  key.test(String(value.origin.key)) &&
  isValidator(value.origin.object);

const isParseMethod = (value: Value): boolean => isOfValidator(value, /parse|valid/i);

/** Answers what code asks to find out whether it has a validator or a failure, as in `schema === undefined`. */
function decide(
  value: Value,
  failures: Set<Value>,
  isPresent: (value: Value) => boolean,
): { value: Value } | undefined {
  if (!is(value, "opaque") || value.origin.op !== "operator") return undefined;
  const { operator, operands } = value.origin;
  const [left, right] = operands;
  if (operator === "instanceof" && validationLibraryOf(right) && (isValidator(left) || failures.has(left)))
    return { value: true };
  if (operator === "typeof" && isParseMethod(left)) return { value: "function" };
  const isAbsenceTest = EQUALITY.test(operator) && operands.some((one) => one === undefined || one === null);
  return isAbsenceTest && operands.some(isPresent) ? { value: operator.startsWith("!") } : undefined;
}

/** `then` and `catch` on a promise that may be rejected. */
export function chain(m: Machine, { receiver, method, args, at }: Invocation): { value: Value } | undefined {
  if (!is(receiver, "promise") || (method !== "then" && method !== "catch")) return undefined;
  const [onValue, onError] = method === "then" ? args : [undefined, args[0]];
  const outcome = settled(receiver);
  const recover = (): Value => (onError ? callValue(m, at, onError, [unknown(at)]) : outcome);
  if (isThrown(outcome)) return { value: { kind: "promise", value: recover() } };
  const kept = onValue ? callValue(m, at, onValue, [outcome]) : outcome;
  return { value: { kind: "promise", value: onError ? choice([kept, m.perhaps(recover)]) : kept } };
}

/** Calls from outside the program that are sure to throw. */
export function throwOf({ callee, args, at }: Invocation): { value: Value } | undefined {
  const name = (is(callee, "opaque") && callee.name) || "";
  if (name === "Promise.reject") return { value: { kind: "promise", value: thrownAt(at) } };
  const verdict = /[eE]qual$/.test(name) ? equals(args[0], args[1], true) : truthOf(args[0]);
  return ASSERTS.test(name) && verdict === false ? { value: thrownAt(at) } : undefined;
}

/** What an expression is worth where it does not throw. One that is sure to throw ends its statement. */
export function unlessThrown(m: Machine, value: Value, node: t.Node): Value {
  if (!mayThrow(node) || !optionsOf(value).some(isThrown)) return value;
  if (isThrown(value)) throw new Abort(value);
  m.risks++;
  return choice(optionsOf(value).filter((option) => !isThrown(option)));
}

/** Wraps a hook for expressions, so that `!args.id || typeof args.limit !== "number"` holds whatever its left side is. */
export function settlingOr(hook: NonNullable<Hooks["expression"]>): NonNullable<Hooks["expression"]> {
  /** The expression that was evaluated last, where that gave `true`. */
  let lastTrue: t.Node | undefined;
  return (given, node, scope) => {
    const isSettled = node.type === "LogicalExpression" && node.operator === "||" && lastTrue === node.right;
    const answer = hook(isSettled ? mapOptions(given, (one) => is(one, "opaque") || one) : given, node, scope);
    lastTrue = answer?.value === true ? node : undefined;
    return answer;
  };
}

/** The text of `JSON.stringify({ id })` counts as no argument, so the call that sends it would leave no event. */
function noteSentJson(m: Machine, { callee, receiver, method, args, at }: Invocation): void {
  if (!is(callee, "opaque") || args.some((arg) => carriesInput(m, arg))) return;
  const isRequest = (data: Value): boolean => carriesInput(m, data) && !reportsError(data);
  if (args.flatMap(heldIn).some((part) => optionsOf(serialisedIn(part)).some(isRequest)))
    m.emit(at, { kind: "call", callee, method, receiver, args });
}

/**
 * Follows a call again, with `checks` failing as their library does: by a throw, a rejection or a verdict.
 * Each of `schemas` is taken to be there, where the program may also have none.
 */
export const runWithFailing = (
  trace: Trace,
  checks: Check[],
  isWatched: (node: t.Node) => boolean,
  schemas: Value[] = [],
): FailingRun => runAgain(trace, checks, "fail", isWatched, schemas);

/** What leads up to the checks is the same whatever they answer. So that may come from summaries, and is not watched. */
function runAgain(
  trace: Trace,
  checks: Check[],
  outcome: "fail" | "pass",
  isWatched: (node: t.Node) => boolean,
  schemas: Value[] = [],
): FailingRun {
  let isPastCheck = false;
  const failed: Check[] = [];
  const reached: Place[] = [];
  const evaluated = new Set<t.Node>();
  const failures = new Set<Value>();
  const isPresent = (value: Value): boolean =>
    isValidator(value) || isParseMethod(value) || isOfValidator(value, /^shape$/) || isMessage(value, failed);
  const vary = (hooks: Hooks, m: Machine): Hooks => ({
    ...hooks,
    trial: "failing",
    overlooks: (call) => !isPastCheck && !!hooks.overlooks?.(call),
    mayAbort: true,
    truth: (value) => isPresent(value) || undefined,
    call(call) {
      const events = m.request?.events ?? [];
      const count = events.length;
      const answer = hooks.call?.(call);
      if (!answer && failed.length > 0) noteSentJson(m, call);
      if (!answer) return failed.length > 0 ? (throwOf(call) ?? chain(m, call)) : undefined;
      const made = events.length > count ? events.at(-1) : undefined;
      if (made?.kind !== "validate" && made?.kind !== "guard") return answer;
      if (!checks.some((check) => isSamePlace(check, made))) return answer;
      isPastCheck = true;
      if (outcome === "pass") return answer;
      failed.push(made);
      const value = failureOf(m, call, made);
      failures.add(value);
      return { value };
    },
    member(object, key, at) {
      const isAjvErrors = failed.length > 0 && key === "errors" && validationLibraryOf(object) === "Ajv";
      return isAjvErrors ? { value: m.array(at, [unknown(at)]) } : hooks.member?.(object, key, at);
    },
    expression(value, node, scope) {
      if (failed.length > 0) value = unlessThrown(m, value, node);
      if (schemas.length > 0 && is(value, "choice") && value.options.some((one) => schemas.includes(one)))
        value = choice(value.options.filter((one) => truthOf(one) !== false));
      evaluated.add(node);
      if (isPastCheck && isWatched(node)) reached.push({ at: atOf(scope, node), frame: m.frame });
      return hooks.expression?.(value, node, scope) ?? decide(value, failures, isPresent) ?? { value };
    },
  });
  return { ...trace.again(vary), failed, reached, evaluated };
}

/** Whether a call whose checks pass does anything that it did not do in a failing run. */
export function goesFurther(trace: Trace, { evaluated, failed }: FailingRun): boolean {
  const stopAtNew = (node: t.Node): boolean => {
    if (!evaluated.has(node)) throw new Found();
    return false;
  };
  return !unlessFound(() => runAgain(trace, failed, "pass", stopAtNew));
}
