import type { Event, EventOf } from "../interpret/events.js";
import { heldIn, inputsIn, isMadeNumber, keyOwner } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isTainted, optionsOf, type Opaque, type Value } from "../interpret/values.js";
import { ANY } from "../schema/types.js";
import { functionAround, isCall, isMember, lastName } from "../syntax/ast.js";
import { textOf } from "../syntax/parse.js";
import { perObject } from "../workspace/cache.js";
import { isRecorded, KEEPS } from "./early-use.js";
import { isAction, isSureError } from "./failure.js";
import { onlyQuotes, sendsNothingYet } from "./hand-tries.js";
import { withoutFollowedCalls } from "./lost-arguments.js";
import { methodOf } from "./steps.js";
import { inputsOf, isSentAsText, makesJson, valuesOf } from "./usage.js";

const GIVES_VERDICT = /^(?:!+|[=!]==?|[<>]=?|typeof|in|instanceof|has)$/;
const ASKS = /^(?:includes|startsWith|endsWith|test)$/;
const FAULTS = /(?:errors|problems|violations|warnings)$/i;
const PICKS = /^(?:slice|at)$/;

/** Whether anything of an argument is left in a step. Nothing is in a verdict on it, or in the entries that it picks. */
function carries(step: Opaque): boolean {
  const { origin } = step;
  if (origin.op === "operator") return !GIVES_VERDICT.test(origin.operator);
  if (origin.op === "call" && PICKS.test(methodOf(step) ?? "")) return isTainted(origin.callee);
  return origin.op === "member" ? isTainted(origin.object) : !ASKS.test(methodOf(step) ?? "");
}

/** As `update` in `db.doc(args.id).update(args.fields)`, whose receiver is made from an argument and is no text. */
const isChained = ({ receiver, method = "" }: EventOf<"call">): boolean =>
  optionsOf(receiver).some((one) => is(one, "opaque") && one.tainted) && !(method in String.prototype);

/** As `calls.push({ name, args })`, where a function gathers whole calls in a list of its own, which is followed. */
const onlyGathers = ({ receiver, args, at }: EventOf<"call">): boolean =>
  is(receiver, "array") &&
  functionAround(receiver.at) === functionAround(at) &&
  args.flatMap((arg) => inputsIn(arg)).every(({ path }) => path.length === 0) &&
  args.flatMap(heldIn).some((part) => is(part, "input"));

/** As `errors.push(…)` in a validator, which only quotes a bad value. */
const listsFault = ({ receiver, at: { node } }: EventOf<"call">): boolean =>
  is(receiver, "array") &&
  !!functionAround(receiver.at) &&
  isCall(node) &&
  isMember(node.callee) &&
  node.callee.object.type === "Identifier" &&
  FAULTS.test(node.callee.object.name);

/** As `args.id = String(args.id)`, which stores nothing. */
const isInPlace = ({ target, key, value }: EventOf<"write">): boolean =>
  inputsOf(target).length > 0 && inputsIn(value).every(({ path }) => path.at(-1) === (keyOwner(key) ? ANY : key));

/** As `copy[key] = clean(value)`, in a function that makes that copy and returns it, so that it is followed. */
function onlyCopies({ target, at }: EventOf<"write">): boolean {
  const node = functionAround(at);
  if (!node || !isMember(at.node) || !at.node.computed || !is(target, "object") || functionAround(target.at) !== node)
    return false;
  return (
    at.node.property.type === "Identifier" && textOf({ ...at, node }).includes(`return ${lastName(at.node.object)}`)
  );
}

/** What an event sends or stores. The text of `JSON.stringify({ id })` is not followed further. */
function outputsOf(event: Event): Value[] {
  if (event.kind === "call" && makesJson(event))
    return isRecorded(event)
      ? []
      : optionsOf(event.args[0]).filter((data) => isSentAsText(event.at) || !onlyQuotes(data));
  const isOutput =
    event.kind === "call"
      ? isAction(event) ||
        (KEEPS.test(event.method ?? "") && !onlyGathers(event) && !listsFault(event)) ||
        isChained(event)
      : event.kind === "write" && !isInPlace(event) && !onlyCopies(event);
  return isOutput && !isRecorded(event) ? valuesOf(event) : [];
}

const keysIn = (values: Value[], through: (step: Opaque) => boolean): Set<string> =>
  new Set(values.flatMap((value) => inputsIn(value, through)).map(({ path }) => path[0] ?? ANY));

/** The top-level keys whose value is sent, stored or answered with. `ANY` stands for all. */
const usedKeysIn = perObject(({ events, result, cutShort }: Trace): Set<string> => {
  const answers = optionsOf(result).filter((one) => !isSureError(one) && !onlyQuotes(one));
  return cutShort ? new Set([ANY]) : keysIn([...withoutFollowedCalls(events).flatMap(outputsOf), ...answers], carries);
});

/** Whether a handler does more with an argument than to branch on it, look it up or log it. Without a key, with any. */
export function isPutToUse(trace: Trace, key?: string): boolean {
  const used = usedKeysIn(trace);
  return key === undefined ? used.size > 0 : used.has(key) || used.has(ANY);
}

/** Whether a key is put to use by name, and not just along with all the others. */
export const isUsedByName = (trace: Trace, key: string): boolean => usedKeysIn(trace).has(key);

/** The top-level keys whose value is sent or stored, and not as the number that was made of it. */
export const keysSentAsTheyCame = perObject(({ events }: Trace): Set<string> =>
  keysIn(
    withoutFollowedCalls(events)
      .filter((event) => !sendsNothingYet(event))
      .flatMap(outputsOf),
    (step) => carries(step) && !isMadeNumber(step),
  ),
);
