import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { heldIn, inputsIn, originOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, type Value } from "../interpret/values.js";
import { parentOf } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import { perObject } from "../workspace/cache.js";
import { isIdleHook } from "./early-use.js";
import { isAction } from "./failure.js";
import { nameOf } from "./steps.js";
import { inputsOf, isWork, valuesOf } from "./usage.js";

const RUNS_TOOL = /^(?:execute|handler?|call|invoke|dispatch\w*|(?:call|execute|run|invoke)Tool)$/i;
const OWN_MODULE = /^(?:[.#]|[@~]\/)/;

/** Whether an event hands any of the arguments to code that is not followed. */
export const usesArguments = (event: Event): event is EventOf<"call"> =>
  isAction(event) && valuesOf(event).some((value) => inputsIn(value).length > 0);

const holds = (values: Value[], depth: number): boolean =>
  values.flatMap(heldIn).some((part) => is(part, "input") && part.path.length === depth);

/** Whether all of the arguments go to what may be more of the tool, as opposed to a library's client or a built-in. */
function isGivenAll({ callee, method = "", args }: EventOf<"call">): boolean {
  if (!holds(args, 0)) return false;
  if (RUNS_TOOL.test(nameOf(callee).split(".").at(-1) || method)) return true;
  const origin = originOf(callee)?.origin;
  const mayBeOwn = origin?.op === "import" ? OWN_MODULE.test(origin.module) : origin?.op !== "global";
  // In `client.update(id, rest)`, a field has been picked for use.
  return mayBeOwn && !holds(args, 1);
}

/** Whether a call only tells of the arguments, as a listener does whose answer nothing waits for. */
export function isNotice(call: EventOf<"call">): boolean {
  const { method = "", at, args } = call;
  const isListener = /^(?:on[A-Z]|emit$|push$)/.test(method) && parentOf(at).node.type === "ExpressionStatement";
  return isIdleHook(call) || (isListener && holds(args, 0));
}

/** Whether the first use is of a message with all the arguments in it, for which nothing waits. It may be a mere trace. */
export function isAnnounced({ events }: Trace): boolean {
  const first = events.find(usesArguments);
  if (!first || /^(?:AwaitExpression|ReturnStatement|VariableDeclarator)$/.test(parentOf(first.at).node.type))
    return false;
  const isWhole = first.args.flatMap((arg) => inputsIn(arg)).every(({ path }) => path.length === 0);
  return isWhole && first.args.every((arg) => inputsOf(arg).length === 0);
}

const isOfField = (call: Event, declared: string[]): boolean =>
  valuesOf(call).some((value) => inputsIn(value).some(({ path: [key = ""] }) => declared.includes(key)));

/** Whether one of the `declared` arguments is put to use, so that no check which was cut off can come in time. */
export const isUsedInSight = ({ events }: Trace, declared: string[]): boolean =>
  events.some((event) => usesArguments(event) && !is(event.callee, "function") && isOfField(event, declared));

/** The call of a function of the user's is an event only where it was too long to follow. */
const isTooLong = ({ callee }: EventOf<"call">): boolean => is(callee, "function");

/** The events without those calls that were followed, though their callee may also be unknown, as one that is set on first use. */
export const withoutFollowedCalls = perObject((events: Event[]): Event[] => {
  const entered = new Set(eventsOf(events, "enter").map(({ at }) => at.node));
  return events.filter((event) => event.kind !== "call" || isTooLong(event) || !entered.has(event.at.node));
});

/** Where the arguments pass out of sight ahead of any use of those `declared`, so that a check may still follow. */
export function lossOf({ events, result }: Trace, declared: string[]): At | undefined {
  const uses = withoutFollowedCalls(events).filter(usesArguments);
  const first =
    uses.find((call) => (isGivenAll(call) ? !isNotice(call) : isOfField(call, declared))) ?? uses.find(isGivenAll);
  if (first && isGivenAll(first)) return first.at;
  if (uses.length > 0) return uses.every(isTooLong) ? uses[0]?.at : undefined;
  if (events.some(isWork) || holds([result], 0)) return undefined;
  // They are only put by, as in a queue that other code empties.
  return events.findLast((event) => !event.logging && /^(?:call|write)$/.test(event.kind) && holds(valuesOf(event), 0))
    ?.at;
}
