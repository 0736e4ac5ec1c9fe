import { ancestorsOf, contains, isCall, isMember, isWithin, lastName, unwrap } from "../syntax/ast.js";
import { isForEffect } from "../interpret/escapes.js";
import { eventsOf, type Check, type Event, type EventOf } from "../interpret/events.js";
import type { Frame } from "../interpret/frames.js";
import type { At } from "../syntax/parse.js";
import { heldIn, inputsIn, rootOf, SERIALISES } from "../interpret/provenance.js";
import { ANY } from "../schema/types.js";
import {
  is,
  isPrimitive,
  isTainted,
  optionsOf,
  ownValue,
  type Input,
  type Opaque,
  type Value,
} from "../interpret/values.js";
import type { Trace } from "../interpret/trace.js";
import { perObject } from "../workspace/cache.js";
import { calleeNameOf, nameOf } from "./steps.js";
import { isPlumbing, isSentAsText, makesJson, valuesOf } from "./usage.js";

/** Functions that only compute a value from what they are given. */
const COMPUTES =
  /^(?:URL|RegExp|Date|Buffer|BigInt|(?:en|de)codeURI\w*|path|util\.inspect|crypto\.createHash|ts-pattern)\b/;
/** These colour text for a terminal, or print it there. */
const SHOWS = /^(?:chalk|picocolors|kleur|colorette|(?:ansi-|yocto)?colors|process\.std(?:out|err)\.write)\b/;
/** It keeps a value at hand for the code that it calls, which is followed. */
const CONTEXT = /\bAsyncLocalStorage\(\)\.(?:run|enterWith)$/;
/** Methods of any list or text, such as one that an API answered with. */
const SEARCHES = /^(?:includes|indexOf|lastIndexOf|startsWith|endsWith|slice|at)$/;
export const KEEPS = /^(?:push|unshift|splice|set|add|append|delete|assign)$/;
const ANNOUNCES =
  /^(?:onTool(?:Call|Use)?(?:Start|Begin)|(?:onTool\w*|on|needs|requires)(?:Approval|Confirmation|Permission)(?:Request(?:ed)?|Required|Needed)?$)/;
const CALL_EVENT = /^tool[_.:-]?(?:call|use|start|execution)(?:[_.:-]?(?:start|begin)\w*)?$/i;
const RECORDS =
  /^_?(?:track|log)(?:$|[A-Z_])|^(?:capture(?:Event|Error|Exception)?|span|Sentry)$|[Ll]ogger$|[Tt]elemetry|[Aa]nalytics|[Aa]udit|[Bb]readcrumb|[Mm]etrics|(?:[Cc]all|[Tt]ool)History|record\w*(?:Call|Usage)|ForLog(?:s|ging)?$/;

/** Nobody waits for what telemetry answers. A call whose answer is kept or returned is the work of a tool about metrics. */
function isAnswerUsed(at: At): boolean {
  const around = ancestorsOf(at).filter((node) => unwrap(node) === node);
  const isAwaited = around.at(-1)?.type === "AwaitExpression";
  const { type } = around.at(isAwaited ? -2 : -1) ?? {};
  // The body of an arrow function is its answer, which is wanted unless the function is only handed to another.
  const isAnswer = type === "ArrowFunctionExpression" && !around.slice(-2, -1).some(isCall);
  return isAnswer || type === "ReturnStatement" || (isAwaited && type !== "ExpressionStatement");
}

function isRecordingCall(at: At): boolean {
  if (!isCall(at.node)) return false;
  const callee = unwrap(at.node.callee);
  const names = [callee, ...(isMember(callee) ? [callee.object] : [])].map((part) => lastName(part) ?? "");
  return names.some((name) => RECORDS.test(name)) && !isAnswerUsed(at);
}

/** An event's own place and the calls that led to it, also the one in an agent's loop, which nothing called. */
function callsAround(event: Event): At[] {
  const places = [event.at];
  for (let frame: Frame | undefined = event.frame; frame?.site; frame = frame.parent) places.push(frame.site);
  return places;
}

/** Whether an event serves telemetry or an audit trail. A wrapper of that name around the check as well does not count. */
export function isRecorded(event: Event, check?: Check): boolean {
  const aroundCheck = new Set((check ? callsAround(check) : []).map(({ node }) => node));
  return event.logging || callsAround(event).some((at) => !aroundCheck.has(at.node) && isRecordingCall(at));
}

export const withoutRecords = perObject((trace: Trace): Trace => ({
  ...trace,
  events: trace.events.filter((event) => !isRecorded(event)),
}));

export const makesError = ({ at: { node } }: Event): boolean =>
  node.type === "NewExpression" && /(?:Error|Exception)$/.test(lastName(node.callee) ?? "");

/** Whether a call is of a built-in that looks at a value or computes another, and sends it nowhere. */
export function onlyComputes(call: EventOf<"call">): boolean {
  const { callee, receiver, method = "" } = call;
  const isOfText = optionsOf(receiver).every(
    (one) => is(one, "regexp") || (isPrimitive(one) && one !== undefined) || (is(one, "opaque") && isTainted(one)),
  );
  const isBuiltIn = [COMPUTES, SERIALISES, CONTEXT, SHOWS].some((names) => names.test(nameOf(callee)));
  return !is(callee, "function") && (isOfText || SEARCHES.test(method) || isPlumbing(call) || isBuiltIn);
}

/** The name of an event that tells of a call, or a message that is marked with one. */
const isCallEvent = (value: Value): boolean =>
  (is(value, "object") ? [...value.props.values()] : [value]).some(
    (one) => typeof one === "string" && CALL_EVENT.test(one),
  );

/** Whether a call is of a hook that shows a tool's call or asks for its approval, or of an absent one whose answer is not wanted. */
export const isIdleHook = ({ callee, method = "", at, args }: EventOf<"call">): boolean =>
  ANNOUNCES.test(method) ||
  (args.flatMap(heldIn).some(isCallEvent) && isForEffect(at)) ||
  (callee === undefined && at.node.type === "OptionalCallExpression" && at.node.optional && isForEffect(at));

/** One of the user's own functions that was too long to follow may be a policy that reads some SQL. */
const onlyLooks = (call: EventOf<"call">, check: Check): boolean =>
  is(call.callee, "function") ? call.frame !== check.frame : isIdleHook(call) || onlyComputes(call);

function isGivenArguments(call: Event, check: Check): boolean {
  const partsThrough = (isFollowed: (step: Opaque) => boolean): Input[] =>
    valuesOf(call)
      .flatMap((value) => inputsIn(value, isFollowed))
      .filter((part) => rootOf(part) === check.input);
  // Further out, as in middleware, text of all the arguments is for a log or a cache key.
  const countsJson = check.kind === "validate" && call.frame === check.frame;
  if (partsThrough((step) => countsJson && calleeNameOf(step) === "JSON.stringify").length > 0) return true;
  const inText = partsThrough((step) => step.origin.op === "text" || /^(?:encodeURI|String$)/.test(calleeNameOf(step)));
  return inText.some(({ path }) => path.length > 0 && path[0] !== ANY);
}

/** The text of `JSON.stringify({ id })` is not followed further, so making it for a request or a file counts as sending it. */
function writesOut(call: EventOf<"call">): boolean {
  if (!makesJson(call) || !is(call.args[0], "object") || !isSentAsText(call.at)) return false;
  // An agent's messages hold its calls too.
  return !ownValue(call.args[0], "messages") && !ownValue(call.args[0], "contents");
}

/** Whether a call ahead of a check is given the arguments themselves, and not just what one of them picked. */
export const isEarlyWork = (call: EventOf<"call">, check: Check): boolean =>
  (writesOut(call) || !onlyLooks(call, check)) &&
  !makesError(call) &&
  isGivenArguments(call, check) &&
  !isRecorded(call, check);

/** Whether one of the user's functions does more than compute a value, as one that parses JSON text for the check does. */
function hasEffect({ at, frame }: EventOf<"enter">, events: Event[]): boolean {
  const acts = (event: Event): boolean =>
    event.kind === "call"
      ? !(onlyComputes(event) || makesError(event)) || KEEPS.test(event.method ?? "")
      : event.kind === "write";
  return events.some(
    (event) => acts(event) && event.frame !== frame && callsAround(event).some(({ node }) => node === at.node),
  );
}

/** Where an argument was put to work, rather than looked at, recorded or passed along, before the check. */
export function useBefore(check: Check, earlier: Event[]): Event | undefined {
  const conditions = eventsOf(earlier, "test").map(({ at }) => ("test" in at.node && at.node.test) || at.node);
  // Where a validator, or the handler around it, may also be one that is out of sight, the call of that one is no use either.
  const validating = new Set(
    [...eventsOf(earlier, "validate").map(({ at }) => at), ...callsAround(check)].map(({ node }) => node),
  );
  return earlier.find((event) => {
    if (event.logging || isWithin(event.at, check.at) || validating.has(event.at.node)) return false;
    if (event.kind === "call") return isEarlyWork(event, check);
    if (check.kind === "guard" || event.kind !== "read" || event.input.path.includes(ANY)) return false;
    // A field of what another check gave, on another branch, has been checked.
    if (event.input.validated && rootOf(event.input) !== check.input) return false;
    if (event.frame !== check.frame || conditions.some((condition) => contains(condition, event.at.node))) return false;
    return eventsOf(earlier, "enter").some(
      (call) => call.args.includes(event.input) && !isRecorded(call, check) && hasEffect(call, earlier),
    );
  });
}
