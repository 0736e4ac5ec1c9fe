import type { ArgumentUse } from "../model/usage.js";
import { firstOfEach } from "../schema/collections.js";
import { isSamePath, pathKey } from "../schema/paths.js";
import { ANY } from "../schema/types.js";
import { ancestorsOf, isCall, isFunction, lastName, parentOf } from "../syntax/ast.js";
import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { heldIn, inputsIn, reportsError, SERIALISES } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { childOf, is, isPrimitive, optionsOf, type Input, type Value } from "../interpret/values.js";
import type { At, SourceFile } from "../syntax/parse.js";
import { nameOf } from "./steps.js";
import { perObject } from "../workspace/cache.js";

/** Built-ins that look at a value or copy it, and send it nowhere. */
const PLUMBING =
  /^(?:Object|Array|Reflect|Promise|Math|Number|String|Boolean|Map|Set|structuredClone|parseInt|parseFloat|isNaN|isFinite|console|\w*Error|JSON\.parse|lodash\.cloneDeep)\b/;

export const argumentAt = (at: At, { path, validated }: Input): ArgumentUse => ({ at, path, validated });

export const filesOf = ({ events }: Trace): SourceFile[] => [...new Set(events.map(({ at }) => at.file))];

export const inputsOf = (value: Value): Input[] => optionsOf(value).filter((option) => is(option, "input"));

/** The values that take part in an event. */
export function valuesOf(event: Event): Value[] {
  switch (event.kind) {
    case "read":
    case "enumerate":
    case "validate":
    case "guard":
      return [event.input];
    case "write":
      return [event.target, event.key, event.value];
    case "compare":
      return [event.subject, event.other];
    case "lookup":
      return [event.key];
    case "test":
      return [event.value];
    case "fallback":
      return [event.first];
    case "operate":
      return event.operands;
    case "call":
      return [...inputsOf(event.receiver), ...event.args];
    case "enter":
      return event.args;
  }
}

const CONTAINERS = new Set(["array", "object", "map", "set", "promise", "function"]);

export function isPlumbing({ callee, receiver }: EventOf<"call">): boolean {
  const isContainerMethod = !isPrimitive(receiver) && CONTAINERS.has(receiver.kind);
  const isInherited = is(callee, "opaque") && callee.origin.op === "member" && callee.origin.object === receiver;
  return is(receiver, "input") || (isContainerMethod && isInherited) || PLUMBING.test(nameOf(callee));
}

/** Turning a whole request into text, as middleware does for a log, puts no argument to use. */
export const isSerialising = (event: Event): boolean =>
  event.kind === "call" &&
  is(event.callee, "opaque") &&
  event.callee.name === "JSON.stringify" &&
  heldIn(event.args[0]).some((part) => is(part, "object") && part.props.has("params"));

export interface Use {
  input: Input;
  event: Event;
}

/** Much asks the same of each trace. */
const perTrace = (find: (events: Event[]) => Use[]): ((trace: Trace) => readonly Use[]) =>
  perObject(({ events }: Trace) => firstOfEach(find(events), ({ input }) => pathKey(input.path)));

function isConditional({ at }: Event): boolean {
  const ancestors = ancestorsOf(at);
  const inFunction = ancestors.slice(ancestors.findLastIndex(isFunction) + 1);
  return inFunction.some(
    ({ type }) => type === "IfStatement" || type === "ConditionalExpression" || type === "LogicalExpression",
  );
}

/** The parts of a validator's result that the handler made itself, as `total` in `Output.parse({ id, total: sum() })`. */
function suppliedBy({ given, input, result }: EventOf<"validate">): Input[] {
  if (!is(given, "object") || !is(result, "input") || result === input) return [];
  const isArgument = (key: string, value: Value): boolean =>
    inputsIn(value).some(({ path }) => isSamePath(path, [...input.path, key]));
  return [...given.props].flatMap(([key, value]) => (isArgument(key, value) ? [] : [childOf(result, key)]));
}

/** The first read of each argument, less those that the handler has always set itself. */
export const readsOf = perTrace((events) => {
  const written = new Set<string>();
  const supplied = new Set<Input>();
  const isSupplied = (input: Input | undefined): boolean =>
    !!input && (supplied.has(input) || isSupplied(input.parent));
  const reads: Use[] = [];
  for (const event of events) {
    if (event.kind === "validate") for (const input of suppliedBy(event)) supplied.add(input);
    if (event.kind === "read" && isSupplied(event.input)) continue;
    if (event.kind === "read" && !event.logging && !(written.size > 0 && written.has(pathKey(event.input.path)))) {
      reads.push({ input: event.input, event });
    } else if (event.kind === "write" && typeof event.key === "string" && !isConditional(event)) {
      for (const { path } of inputsOf(event.target)) written.add(pathKey([...path, event.key]));
    }
  }
  return reads;
});

/** The arguments that are handed, whole or as a copy, to code that cannot be followed. */
export const escapesOf = perTrace((events) => {
  const calls = eventsOf(events, "call").filter((event) => !event.logging && !isPlumbing(event));
  const escapes: Use[] = [];
  for (const event of calls) {
    for (const arg of event.args)
      for (const input of heldIn(arg)) if (is(input, "input")) escapes.push({ input, event });
  }
  return escapes;
});

/** Whether an event uses an argument. Logging, checking that there are arguments and copying them all do not. */
export function isWork(event: Event): boolean {
  if (event.logging) return false;
  if (event.kind === "read") return event.input.path.some((key) => key !== ANY);
  if (event.kind === "validate" || event.kind === "guard") return true;
  if (event.kind !== "call" || isPlumbing(event)) return false;
  return valuesOf(event).some((value) => heldIn(value).some((part) => is(part, "input") && part.path.length === 0));
}

export const makesJson = (event: Event): boolean => event.kind === "call" && SERIALISES.test(nameOf(event.callee));

const SENDS_TEXT = /^(?:write|append)File|^(?:post|put|patch|publish|set|setItem)$/;

/** Whether a text is written as the body of a request, or straight into a call that stores it. */
export function isSentAsText(at: At): boolean {
  const { node } = parentOf(at);
  return node.type === "ObjectProperty"
    ? lastName(node.key) === "body"
    : isCall(node) && SENDS_TEXT.test(lastName(node.callee) ?? "");
}

/** Whether an event makes the text of an error for an answer, in which arguments are only quoted. */
export const writesError = (event: Event): boolean =>
  event.kind === "call" && makesJson(event) && !isSentAsText(event.at) && optionsOf(event.args[0]).every(reportsError);
