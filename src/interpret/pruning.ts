import {
  hasProps,
  is,
  isPrimitive,
  isTainted,
  isVague,
  opaque,
  operandsOf,
  settled,
  TOO_LONG,
  type ObjectValue,
  unknown,
  type FunctionValue,
  type Value,
} from "./values.js";
import { DEEPEST_STACK, enter } from "./calls.js";
import type { Invocation, Machine, Request } from "./machine.js";

// Following every call of a large program down every branch takes exponential time. These limits pass over the calls
// that can show nothing new about the arguments.

/** The steps that a request may spend in one call that has nothing to do with the arguments. */
const SIDE_CALL_STEPS = 50_000;
/** The steps that a request may spend, all told, in one function that is given only parts of the arguments. */
const PARTS_CALL_STEPS = 15_000;
/** A side call that takes more than this and gives no object is not worth making again. */
const CHEAP_STEPS = 300;
/** What a function may cost in all, outside a request, before it has shown that it concerns tools. */
const FRUITLESS_STEPS = 2000;
/** How often one request follows a function with arguments of the same kind. */
const MOST_REPEATS = 2;

/** Whether a value is, or holds, something of the current request's. */
export function carriesInput(m: Machine, value: Value, depth = 4): boolean {
  if (!m.request || isPrimitive(value)) return false;
  if (is(value, "choice")) return value.options.some((option) => carriesInput(m, option, depth));
  if (!("born" in value) || m.predatesRequest(value) || depth === 0) return isTainted(value);
  if (is(value, "function")) return false;
  if (hasProps(value) && value.spreads.some(({ source }) => isTainted(source))) return true;
  const parts = hasProps(value) ? value.props.values() : is(value, "array") ? value.items : value.entries.values();
  for (const part of parts) if (carriesInput(m, part, depth - 1)) return true;
  return false;
}

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "properties", "schema"];

export const hasSchemaKey = ({ props }: ObjectValue): boolean => SCHEMA_KEYS.some((key) => props.has(key));

function idOf(m: Machine, thing: object): number {
  const { ids } = m.request as Request;
  let id = ids.get(thing);
  if (id === undefined) ids.set(thing, (id = ids.size));
  return id;
}

/** What tells one value from another as far as the arguments go: which of them it holds, and under which keys. */
function sketch(m: Machine, value: Value, depth: number): string {
  if (isPrimitive(value)) return depth > 1 ? `${typeof value}:${String(value).slice(0, 100)}` : "";
  if (value.kind === "input" || ("born" in value && m.predatesRequest(value))) return `#${idOf(m, value)}`;
  if (value.kind === "function") return `f${idOf(m, value.at.node)}`;
  if (depth === 0) return "";
  switch (value.kind) {
    case "choice":
      return sketchAll(m, value.options, depth);
    case "opaque":
      return value.tainted ? `(${sketchAll(m, operandsOf(value.origin).filter(isTainted), depth - 1)})` : "";
    case "array":
      return `[${sketchAll(m, value.items, depth - 1)}]`;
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

function sketchAll(m: Machine, parts: Value[], depth: number): string {
  if (parts.length < 2) return parts.length === 0 ? "" : sketch(m, parts[0], depth);
  return [...new Set(parts.map((part) => sketch(m, part, depth)))].join();
}

function followOnce(m: Machine, request: Request, callee: FunctionValue, { receiver, args, at }: Invocation): Value {
  // A closure of this request is told apart by its variables, which are not looked into.
  if (!m.predatesRequest(callee)) return enter(m, callee, receiver, args, at);
  const key = [callee, receiver, ...args].map((value) => sketch(m, value, 3)).join("|");
  const earlier = request.followed.get(key);
  if (earlier && earlier.count >= MOST_REPEATS) return earlier.value;
  const value = enter(m, callee, receiver, args, at);
  request.followed.set(key, { count: (earlier?.count ?? 0) + 1, value });
  return value;
}

const givesObject = (value: Value): boolean =>
  is(value, "choice")
    ? value.options.some(givesObject)
    : is(value, "promise")
      ? givesObject(value.value)
      : !isPrimitive(value) && !is(value, "opaque");

function followAside(m: Machine, request: Request, callee: FunctionValue, call: Invocation): Value {
  const { node } = callee.at;
  if (m.tooCostly.has(node)) return unknown(call.at, TOO_LONG);
  const { steps } = m;
  const result = m.within(SIDE_CALL_STEPS, () => followOnce(m, request, callee, call));
  const isFruitless =
    result && m.steps - steps > CHEAP_STEPS && !givesObject(result.value) && typeof result.value !== "string";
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

/** Whether a value could be a tool, a schema, or something that collects them. */
function mayConcernTools(value: Value): boolean {
  if (is(value, "choice")) return value.options.some(mayConcernTools);
  if (is(value, "promise")) return mayConcernTools(value.value);
  if (is(value, "object")) return hasSchemaKey(value) || value.props.has("name") || value.props.has("tools");
  return is(value, "array") ? value.items.slice(0, 3).some(mayConcernTools) : is(value, "map");
}

/** While tools are looked for, a costly function that has never had to do with any is not followed again. */
function followWithinReason(m: Machine, callee: FunctionValue, { receiver, args, at }: Invocation): Value {
  const cost = m.costs.get(callee.at.node) ?? { calls: 0, steps: 0, isFruitful: false };
  m.costs.set(callee.at.node, cost);
  if (cost.isFruitful || args.some(mayConcernTools)) return enter(m, callee, receiver, args, at);
  if (cost.steps > FRUITLESS_STEPS && cost.steps > cost.calls * CHEAP_STEPS) return unknown(at, TOO_LONG);

  const { steps, finds } = m;
  try {
    const value = enter(m, callee, receiver, args, at);
    const result = settled(value);
    const isKnown = (result !== undefined && !isVague(result) && !args.some(isVague)) || mayConcernTools(result);
    cost.isFruitful = m.finds > finds || isKnown;
    return value;
  } finally {
    cost.calls++;
    cost.steps += m.steps - steps;
  }
}

/** Calls one of the user's functions, unless that can show nothing new. */
export function callFunction(m: Machine, callee: FunctionValue, call: Invocation): Value {
  const { request } = m;
  const { receiver, args, at } = call;
  if (!request || request.isExhaustive) return followWithinReason(m, callee, call);
  const isGivenInput = args.some((arg) => carriesInput(m, arg));
  if (isGivenInput) m.emit(at, { kind: "enter", callee, args });
  if (isGivenInput && m.frame.depth >= DEEPEST_STACK) request.cutShort ??= at;

  const isOfRequest = (value: Value): boolean =>
    (value !== undefined && value === request.name) ||
    (is(value, "function") ? !m.predatesRequest(value) : carriesInput(m, value));
  const values = [callee, receiver, ...args];
  const isGivenAll = isGivenInput && values.some((value) => holdsAllArguments(m, value));
  if (isGivenInput && !isGivenAll) return followWithParts(m, request, callee, call);
  const matters = isGivenInput || m.frame.depth === 0 || values.some(isOfRequest);
  return matters ? followOnce(m, request, callee, call) : followAside(m, request, callee, call);
}
