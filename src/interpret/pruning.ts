import { isBuiltin } from "node:module";
import {
  distinctOptions,
  is,
  isPrimitive,
  isTainted,
  opaque,
  operandsOf,
  optionsOf,
  ownValue,
  TOO_LONG,
  unknown,
  type FunctionValue,
  type Opaque,
  type Value,
} from "./values.js";
import { textOf } from "../syntax/parse.js";
import { DEEPEST_STACK } from "./calls.js";
import type { Machine } from "./machine.js";
import type { Invocation } from "./frames.js";
import type { Request } from "./request.js";
import { moduleOf } from "./provenance.js";
import { callInSearch, CHEAP_STEPS } from "./search-calls.js";
import { enterOrReplay } from "./summaries/index.js";

// Following every call of a large program down every branch takes exponential time. These limits pass over the calls
// that can show nothing new about the arguments.

/** The steps that a request may spend in one call that has nothing to do with the arguments. */
const SIDE_CALL_STEPS = 50_000;
/** The steps that a request may spend, all told, in one function that is given only parts of the arguments. */
const PARTS_CALL_STEPS = 30_000;
/** How often one request follows a function with arguments of the same kind. */
const MOST_REPEATS = 2;
/** Such a function is given nothing, and may still run what a later request has queued. */
const TAKES_FROM_QUEUE = /\.shift\(\)/;

/** Whether a value is, or holds, something of the current request's. */
export function carriesInput(m: Machine, value: Value, depth = 4, seen?: Map<Value, number>): boolean {
  if (!m.request || isPrimitive(value)) return false;
  if (value.kind === "choice") {
    // The options of a choice tend to hold the same things.
    seen ??= new Map();
    for (const option of value.options) if (carriesInput(m, option, depth, seen)) return true;
    return false;
  }
  if (value.kind === "opaque") return value.tainted;
  if (!("born" in value)) return value.kind === "input";
  if (value.kind === "function" || depth === 0 || m.predatesRequest(value) || (seen?.get(value) ?? 0) >= depth)
    return false;
  seen?.set(value, depth);
  if (value.kind === "object") for (const { source } of value.spreads) if (isTainted(source)) return true;
  const parts =
    value.kind === "object" ? value.props.values() : value.kind === "array" ? value.items : value.entries.values();
  for (const part of parts) if (typeof part === "object" && carriesInput(m, part, depth - 1, seen)) return true;
  return false;
}

/** Whether a call is given nothing that `matters`, and no closure of the request's, whose variables might. */
export const isAside = (
  m: Machine,
  { callee, receiver, args }: Invocation,
  matters = (value: Value): boolean => carriesInput(m, value),
): boolean =>
  [callee, receiver, ...args].every((value) => (is(value, "function") ? m.predatesRequest(value) : !matters(value)));

/** What tells one value from another as far as the arguments go: which of them it holds, and under which keys. */
function sketch(m: Machine, value: Value, depth: number): string {
  if (isPrimitive(value)) return depth > 1 ? `${typeof value}:${String(value).slice(0, 100)}` : "";
  if (value.kind === "input" || ("born" in value ? m.predatesRequest(value) : m.kindOf(value)))
    return `#${m.idOf(value)}`;
  if (value.kind === "function") return `f${m.idOf(value.at.node)}`;
  if (depth === 0) return "";
  switch (value.kind) {
    case "choice":
      return sketchAll(m, value.options, depth);
    case "opaque":
      return value.tainted ? sketchStep(m, value, depth) : "";
    case "array":
      return `[${sketchAll(m, distinctOptions(value.items), depth - 1)}]`;
    case "object": {
      let props = "";
      value.props.forEach((part, key) => (props += `${key}:${sketch(m, part, depth - 1)},`));
      return `{${props};${sketchAll(
        m,
        value.spreads.map(({ source }) => source),
        depth,
      )}}`;
    }
    default:
      return value.kind;
  }
}

/** A text that is built up in a loop has hundreds of parts, each made of the same ones. */
function sketchStep(m: Machine, step: Opaque, depth: number): string {
  const known = (step.sketches ??= []);
  return (known[depth] ??= `(${sketchAll(m, operandsOf(step.origin).filter(isTainted), depth - 1)})`);
}

function sketchAll(m: Machine, parts: Value[], depth: number): string {
  if (parts.length < 2) return parts.length === 0 ? "" : sketch(m, parts[0], depth);
  return [...new Set(parts.map((part) => sketch(m, part, depth)))].join();
}

function followOnce(m: Machine, request: Request, callee: FunctionValue, call: Invocation): Value {
  // A closure of this request is told apart by its variables, which are not looked into.
  if (!m.predatesRequest(callee)) return enterOrReplay(m, request, callee, call);
  let key = "";
  for (const value of [callee, call.receiver, ...call.args]) key += `${sketch(m, value, 3)}|`;
  const earlier = request.followed.get(key);
  if (earlier && earlier.count >= MOST_REPEATS) {
    if ([call.receiver, ...call.args].some((value) => carriesInput(m, value))) m.noteLimit(earlier.since);
    return earlier.value;
  }
  const since = earlier?.since ?? m.clock;
  const value = enterOrReplay(m, request, callee, call);
  request.followed.set(key, { count: (earlier?.count ?? 0) + 1, since, value });
  return value;
}

/** What a dependency makes, as in `google.drive({ auth })`, as opposed to what it answers. */
function isClient(value: Opaque): boolean {
  const module = value.origin.op === "call" && !value.origin.isAwaited && moduleOf(value);
  return !!module && !isBuiltin(module);
}

const givesObject = (value: Value): boolean =>
  is(value, "choice")
    ? value.options.some(givesObject)
    : is(value, "promise")
      ? givesObject(value.value)
      : !isPrimitive(value) && (!is(value, "opaque") || isClient(value));

function followAside(m: Machine, request: Request, callee: FunctionValue, call: Invocation): Value {
  // That a function makes nothing of an unknown, or of any of many tools, does not say what it makes of one tool.
  const isOfTool = call.args.some((arg) => typeof ownValue(arg, "name") === "string");
  const node = isOfTool ? callee.at.node.body : callee.at.node;
  if (m.tooCostly.has(node)) return unknown(call.at, TOO_LONG);
  const [{ steps }, { size }] = [m, request.changed];
  const result = m.within(SIDE_CALL_STEPS, () => followOnce(m, request, callee, call));
  // As in `tool ??= new Tool()`, which a handler may do first.
  const setsUp = (): boolean =>
    [...request.changed]
      .slice(size)
      .some((one) => !("kind" in one) && optionsOf(one.value).some((option) => is(option, "object")));
  const isFruitless =
    result &&
    m.steps - steps > CHEAP_STEPS &&
    !givesObject(result.value) &&
    typeof result.value !== "string" &&
    !setsUp() &&
    !TAKES_FROM_QUEUE.test(textOf(callee.at));
  if (!result || isFruitless) m.tooCostly.add(node);
  return result ? result.value : unknown(call.at, TOO_LONG);
}

/** A function that is given some fields only, such as one that measures or formats text, gets a smaller share. */
function followWithParts(m: Machine, request: Request, callee: FunctionValue, call: Invocation): Value {
  const { node } = callee.at;
  const spent = request.spent.get(node) ?? 0;
  const { steps } = m;
  const result =
    spent < PARTS_CALL_STEPS ? m.within(PARTS_CALL_STEPS, () => followOnce(m, request, callee, call)) : undefined;
  request.spent.set(node, spent + m.steps - steps);
  if (result) return result.value;
  m.emit(call.at, { kind: "call", callee, method: call.method, receiver: undefined, args: call.args });
  return opaque(call.at, { op: "call", callee, args: call.args });
}

function holdsAllArguments(m: Machine, value: Value, depth = 3): boolean {
  if (is(value, "input")) return value.path.length === 0;
  if (is(value, "function")) return !m.predatesRequest(value);
  if (is(value, "choice")) return value.options.some((option) => holdsAllArguments(m, option, depth));
  if (!is(value, "object") || m.predatesRequest(value) || depth === 0) return false;
  const parts = [...value.spreads.map(({ source }) => source), ...value.props.values()];
  return parts.some((part) => holdsAllArguments(m, part, depth - 1));
}

/** Calls one of the user's functions, unless that can show nothing new. */
export function callFunction(m: Machine, callee: FunctionValue, call: Invocation): Value {
  const { request } = m;
  const { receiver, args, at } = call;
  if (!request || request.isExhaustive) return callInSearch(m, callee, call);
  const isGivenInput = args.some((arg) => carriesInput(m, arg));
  if (isGivenInput) m.emit(at, { kind: "enter", callee, args });
  if (isGivenInput && m.frame.depth >= DEEPEST_STACK) request.cutShort ??= at;

  const isOfRequest = (value: Value): boolean =>
    (value !== undefined && value === request.name) || (is(value, "function") && !m.predatesRequest(value));
  const values = [callee, receiver, ...args];
  const isGivenAll = isGivenInput && values.some((value) => holdsAllArguments(m, value));
  if (isGivenInput && !isGivenAll) return followWithParts(m, request, callee, call);
  const matters = isGivenInput || m.frame.depth === 0 || values.some(isOfRequest) || carriesInput(m, receiver);
  return matters ? followOnce(m, request, callee, call) : followAside(m, request, callee, call);
}
