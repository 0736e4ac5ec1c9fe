import { isCall, isMember } from "../syntax/ast.js";
import { isSamePlace, type Check, type Event } from "../interpret/events.js";
import { goesFurther, runWithFailing, type FailingRun } from "../interpret/failing-run.js";
import { isThrown } from "../interpret/exceptions.js";
import { excerpt } from "../syntax/parse.js";
import { heldIn, rootOf, stringifiedIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import {
  is,
  isPrimitive,
  isTainted,
  mayBeMissing,
  operandsOf,
  optionsOf,
  ownValue,
  truthOf,
  type Opaque,
  type Value,
} from "../interpret/values.js";
import { isEarlyWork, isRecorded, makesError, onlyComputes } from "./early-use.js";
import { calleeNameOf, methodOf } from "./steps.js";
import { valuesOf } from "./usage.js";

const MOST_SOURCES = 2000;

export const UNDECIDED = "what follows its failure could not be worked out";
export const ANSWERED = "a call that fails it or passes it over may be answered all the same";

/** What a value holds or was computed from, also by way of an object, as in `JSON.stringify({ id })`. */
function partsOf(value: Value, through: (step: Opaque) => boolean): Value[] {
  const parts = new Set(heldIn(value));
  for (const part of parts) {
    if (parts.size > MOST_SOURCES) break;
    if (!is(part, "opaque") || !through(part)) continue;
    const { origin } = part;
    const operands = operandsOf(origin).filter(
      (operand) => isTainted(operand) || (origin.op === "call" && operand !== origin.callee),
    );
    for (const operand of operands) for (const inner of heldIn(operand)) parts.add(inner);
  }
  return [...parts];
}

/** Whether an event hands something to code outside the program, for more than a log or an error message. */
export const isAction = (event: Event, check?: Check): boolean =>
  event.kind === "call" && !onlyComputes(event) && !makesError(event) && !isRecorded(event, check);

/** Whether a value has any of the arguments in it, other than in the words of a failed check. */
function holdsArguments(
  value: Value,
  { failed }: FailingRun,
  through: (step: Opaque) => boolean = () => true,
): boolean {
  const isOpen = (step: Opaque): boolean => !failed.some(({ verdict }) => verdict === step) && through(step);
  const roots = failed.map(({ input }) => input);
  return partsOf(value, isOpen).some((part) => is(part, "input") && (part.validated || roots.includes(rootOf(part))));
}

const isErrorOutcome = (outcome: Value): boolean =>
  isThrown(outcome) || !!truthOf(ownValue(outcome, "isError")) || !!ownValue(outcome, "error");

/** A copy of one of several answers, as in `{ ...answer }`, has the `isError` of any of them. */
export const isSureError = (outcome: Value): boolean =>
  isErrorOutcome(outcome) && !(is(outcome, "object") && mayBeMissing(outcome.props.get("isError")));

/** Whether an answer is `{ success: false }`, or holds the JSON of that and nothing else unknown. */
export function tellsOfFailure(outcome: Value): boolean {
  const unknowns = heldIn(outcome).filter((part) => is(part, "opaque") || is(part, "input"));
  const texts = unknowns.map((part) => stringifiedIn(part)?.[0]);
  const isFailure = (one: Value): boolean => is(one, "object") && one.props.get("success") === false;
  return isFailure(outcome) || (texts.length > 0 && texts.flatMap(optionsOf).every(isFailure));
}

function isRefusal(outcome: Value, { failed }: FailingRun): boolean {
  if (isErrorOutcome(outcome) || tellsOfFailure(outcome)) return true;
  return is(outcome, "opaque") && failed.some(({ verdict }) => operandsOf(outcome.origin).includes(verdict));
}

/** What the handler does with a validator's result, and so only once the check has passed. */
function usesOfResult({ events }: Trace, checks: Check[]): Event[] {
  const results = checks.flatMap((check) =>
    check.kind === "validate" && check.result !== check.input ? [check.result] : [],
  );
  if (results.length === 0) return [];
  const isOfResult = (value: Value): boolean =>
    heldIn(value).some((part) => is(part, "input") && results.includes(rootOf(part)));
  // A list that gathers results, such as an agent's messages, is sent on after a refusal too.
  const isGivenResult = (value: Value): boolean =>
    isOfResult(value) && !heldIn(value).some((part) => is(part, "array") && isOfResult(part));
  const [first] = checks as [Check];
  return events.filter(
    (event) =>
      (event.kind === "read" ? !isRecorded(event, first) : isAction(event, first)) &&
      valuesOf(event).some(isGivenResult),
  );
}

/** Whether a step only converts. What another call gives, such as a cache's answer, is not the arguments. */
const keepsArguments = (step: Opaque): boolean =>
  step.origin.op !== "call" ||
  (methodOf(step) ?? "") in String.prototype ||
  /^(?:JSON|String|Number)\b/.test(calleeNameOf(step));

/** The shape that a check's validator is made from, where the program may also have none. */
function optionalSchemasOf(check: Check): Value[] {
  const origin = check.kind === "validate" && is(check.validator, "opaque") ? check.validator.origin : undefined;
  const options = optionsOf(origin?.op === "call" ? origin.args[0] : undefined);
  return options.some(isPrimitive) ? options.filter((one) => !isPrimitive(one)) : [];
}

/** Why a bad call can get past `checks`, if it can: a path passes none of them, or goes on when they fail. */
export function lapseOf(trace: Trace, checks: Check[], schemas: Value[] = []): string | undefined {
  const uses = usesOfResult(trace, checks);
  const watched = new Set(uses.map(({ at }) => at.node));
  const run = runWithFailing(trace, checks, (node) => watched.has(node), schemas);
  const [first] = run.failed;
  if (!first || run.cutShort) return UNDECIDED;

  const actsOnArguments = (event: Event): boolean =>
    event.at.node !== first.at.node &&
    isAction(event, first) &&
    valuesOf(event).some((value) => holdsArguments(value, run));
  // As after `result.success ? result.data : {}`, which goes on without the arguments.
  const repeated = uses.filter((use) => run.reached.some((place) => isSamePlace(place, use)));
  const after = run.events.slice(run.events.indexOf(first) + 1);
  // Where another branch makes the check too, what leads up to it there is judged as ahead of the first.
  const leadsUpTo = after.findLastIndex((event) =>
    run.failed.some((check) => check === event && check.at.node === first.at.node),
  );
  const onArguments = after.find(
    (event, index) =>
      actsOnArguments(event) && (index > leadsUpTo || (event.kind === "call" && isEarlyWork(event, first))),
  );
  const answers = optionsOf(run.result).filter((outcome) => !isRefusal(outcome, run));
  const showsArguments = answers.some((answer) => holdsArguments(answer, run, keepsArguments));
  // As in `schema ? run(schema.parse(args)) : run()`: a tool that has no schema is not given the arguments either.
  const optional = onArguments || showsArguments || schemas.length > 0 ? [] : checks.flatMap(optionalSchemasOf);
  if (optional.length > 0) return lapseOf(trace, checks, optional);
  const action = onArguments ?? repeated.find(({ kind }) => kind === "call");
  if (action) return `when it fails or is passed over, the call still reaches \`${excerpt(action.at)}\``;

  if (answers.length === 0) return undefined;
  // A use of the result that this run never came to spares a third run.
  const isUnreached = ({ at: { node } }: Event): boolean =>
    (isCall(node) || isMember(node)) && !run.evaluated.has(node);
  const isAnswered = repeated.length > 0 || showsArguments || !(uses.some(isUnreached) || goesFurther(trace, run));
  return isAnswered ? ANSWERED : undefined;
}
