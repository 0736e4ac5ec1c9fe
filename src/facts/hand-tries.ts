import { eventsOf, isInside, stackOf, type Event } from "../interpret/events.js";
import { ASSERTS } from "../interpret/failing-run.js";
import { NUMBER_TEST, runWithProbe, WRONG_TYPE, type Bound, type Probe } from "../interpret/probing-run.js";
import { heldIn, inputsIn, isParsedNumber, reportsError, serialisedIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isTainted, optionsOf, ownValue, textsOf, type Opaque, type Value } from "../interpret/values.js";
import { isSamePath } from "../schema/paths.js";
import { ANY, type Json, type Schema, type SchemaObject } from "../schema/types.js";
import { ancestorsOf, lastName } from "../syntax/ast.js";
import { once } from "../workspace/cache.js";
import { isRecorded } from "./early-use.js";
import { isAction, isSureError, tellsOfFailure } from "./failure.js";
import { isNotice } from "./lost-arguments.js";
import { typeOfOperands } from "./own-checks.js";
import { FOREIGN_ERROR } from "./refusing-tests.js";
import { nameOf } from "./steps.js";
import { makesJson, valuesOf } from "./usage.js";

/** Each try is a run of the handler. */
const MOST_TRIES = 60;
/** Once so many tries have run out of steps, the next would too. */
const MOST_CUTS = 5;
export const UNKNOWN_KEY = "noSuchArgument";
const ERROR_TEXT = new RegExp(
  String.raw`^[^\p{L}…]*(?:(?:error|invalid|validation|unknown|unsupported)\b|${FOREIGN_ERROR})`,
  "iu",
);
const FOUND_NONE = /\b(?:not found|no such)\b|^\P{L}*no .*\b(?:found|match)/iu;
const ASKS = /^is[A-Z]/;

/** The text of `JSON.stringify({ id })` is not followed further, so making it counts as sending it. */
function isUse(event: Event): boolean {
  if (event.kind !== "call" || ASSERTS.test(nameOf(event.callee)) || ASKS.test(event.method ?? "")) return false;
  const makesBody = makesJson(event) && is(event.args[0], "object") && !isRecorded(event);
  return makesBody || isAction(event);
}

/** Whether a call only tells a listener, or makes the text of an answer, an error or the key of a cache, or measures it. */
export function sendsNothingYet(event: Event): boolean {
  if (!makesJson(event)) return event.kind === "call" && isNotice(event);
  if (isInside(event, "CatchClause")) return true;
  const node = ancestorsOf(event.at).findLast(
    ({ type }) => !/^(?:ConditionalExpression|LogicalExpression|TemplateLiteral)$/.test(type),
  );
  if (node?.type === "MemberExpression") return lastName(node) === "length";
  if (node?.type === "ObjectProperty") return lastName(node.key) === "text";
  return node?.type === "VariableDeclarator" && /key$/i.test(lastName(node.id) ?? "");
}

/** A server that is written by hand sends a refusal by the same call as any other result. */
const isReply = (event: Event): boolean =>
  event.frame.depth === 0 &&
  valuesOf(event)
    .flatMap(heldIn)
    .some((part) => ownValue(part, "jsonrpc") && ownValue(part, "result"));

/** Whether an answer holds a text, with `…` for each unknown part, that matches. */
const isWorded = (words: RegExp, outcome: Value): boolean =>
  heldIn(outcome).some(
    (part) =>
      is(part, "opaque") &&
      part.origin.op === "text" &&
      words.test(part.origin.parts.map((one) => textsOf(one).join() || "…").join("")),
  );

/** A refusal that is only worded as one, such as "Error: …". */
const readsAsError = (outcome: Value): boolean =>
  heldIn(outcome).some((part) => ownValue(part, "success") === false) || isWorded(ERROR_TEXT, outcome);

/** Whether an answer tells of an error or of a search that found nothing, so that an argument in it is only quoted. */
export const onlyQuotes = (answer: Value): boolean =>
  reportsError(answer) || ownValue(answer, "found") === false || readsAsError(answer) || isWorded(FOUND_NONE, answer);

/** The data that an answer holds as JSON or YAML, less what only quotes. */
const dataWrittenIn = (answer: Value): Value[] =>
  heldIn(answer)
    .flatMap((part) => optionsOf(serialisedIn(part)))
    .filter((data) => !onlyQuotes(data));

/** Nothing of a value is left in whether it is equal to another, as in `args.dryRun === true`, or in the entry that it picks. */
const keepsValue = ({ origin }: Opaque): boolean =>
  origin.op === "member" ? isTainted(origin.object) : origin.op !== "operator" || !/^[=!]==$/.test(origin.operator);

/** Code that goes through all the arguments and treats each by its type has a branch for the wrong one too. */
function wrongTypeOf({ events }: Trace, key: string, declared = ""): string {
  if (eventsOf(events, "read").some(({ input }) => input.path[0] === key)) return WRONG_TYPE;
  const asked = eventsOf(events, "compare").flatMap(({ subject, other, logging }) =>
    !logging && typeOfOperands(subject).some(({ path }) => isSamePath(path, [ANY])) ? textsOf(other) : [],
  );
  const own = declared === "integer" ? "number" : declared;
  return asked.find((type) => type !== own && /^(?:string|number|boolean)$/.test(type)) ?? WRONG_TYPE;
}

/** Tries of a handler, each a call with one thing wrong. */
export interface Tries {
  /** `isTested` says that the handler has a test of that key, in which a built-in may throw for a wrong type. */
  refuses(key: string, value: Json | undefined, isTested?: boolean): boolean;
  refusesUnknownKey(): boolean;
  /**
   * Whether a value that is wrong in this is put to no use, as in `typeof limit === "number" ? limit : 10`.
   * Where `isTested`, one that the answer repeats has passed that test.
   */
  setsAside(key: string, wrongIn: "type" | "enum" | Bound, isTested?: boolean): boolean;
  /** A good call with each key spelt out, which shows what a filter of the keys lets through. It may have one more. */
  speltOut(extraKey?: string): Trace | undefined;
  /** Whether a try so far has shown nothing, since it could not be made or ran out of steps. */
  isBlind(): boolean;
}

export const NO_TRIES: Tries = {
  refuses: () => false,
  refusesUnknownKey: () => false,
  setsAside: () => false,
  speltOut: () => undefined,
  isBlind: () => true,
};

export function triesOf(trace: Trace, { properties = {}, required = [] }: SchemaObject): Tries {
  const typeOf = (node: Schema): string | undefined =>
    typeof node === "object" && typeof node.type === "string" ? node.type : undefined;
  const fields = new Map(Object.entries(properties).map(([key, node]) => [key, typeOf(node)]));
  const holdsArguments = (value: Value): boolean => inputsIn(value).length > 0;
  const actionsIn = ({ events }: Trace): Event[] =>
    events.filter((event) => isUse(event) && valuesOf(event).some(holdsArguments));
  const idle = new Set(trace.events.flatMap((event) => (sendsNothingYet(event) ? event.at.node : [])));
  const actions = actionsIn(trace).filter((event) => !sendsNothingYet(event));
  const sending = actions.every(isReply) ? actions : actions.filter((event) => !isReply(event));
  const watched = new Set(sending.map(({ at }) => at.node));
  const way = new Set(sending.flatMap(stackOf).map(({ at }) => at.node));
  // A handler that may also be one out of sight is followed all the same.
  for (const { at } of eventsOf(trace.events, "enter")) watched.delete(at.node);
  let cuts = 0;
  const runWith = (probe: Partial<Probe> | undefined, stops: typeof watched): Trace | undefined => {
    const run = cuts < MOST_CUTS ? runWithProbe(trace, { fields, ...probe }, stops) : undefined;
    if (!run?.cutShort) return run;
    cuts++;
    return undefined;
  };
  const isStopped = (probe?: Partial<Probe>): boolean => {
    const run = runWith({ ...probe, way }, watched);
    // A loop or a plain text answers in no known form, and shows its refusal by doing none of the work.
    const isRefusal = (outcome: Value): boolean =>
      isSureError(outcome) ||
      tellsOfFailure(outcome) ||
      (watched.size > 0 && (!holdsArguments(outcome) || readsAsError(outcome)));
    return !!run && optionsOf(run.result).every(isRefusal);
  };
  const goodCall = once(() => runWith(undefined, new Set()));
  let tries = 0;
  let takesGoodCall: boolean | undefined;
  const refuses: Tries["refuses"] = (key, value, throwsForType) =>
    ++tries <= MOST_TRIES && isStopped({ change: { key, value }, throwsForType }) && (takesGoodCall ??= !isStopped());
  return {
    refuses,
    speltOut: (extraKey) =>
      extraKey ? runWith({ fields: new Map(fields).set(extraKey, "string") }, new Set()) : goodCall(),
    isBlind: () => cuts > 0 || tries > MOST_TRIES,
    refusesUnknownKey() {
      // With every field sent, a mere count of the keys would refuse one more.
      const fewest = new Map([...fields].filter(([key]) => required.includes(key)));
      const change = { key: UNKNOWN_KEY, value: "x" };
      return (
        refuses(change.key, change.value) && (fewest.size === fields.size || isStopped({ change, fields: fewest }))
      );
    },
    setsAside(key, wrongIn, isTested) {
      if (++tries > MOST_TRIES) return false;
      const sent = wrongIn === "type" ? new Map(fields).set(key, wrongTypeOf(trace, key, fields.get(key))) : fields;
      const beyond = typeof wrongIn === "object" ? wrongIn : undefined;
      const run = runWith({ fields: sent, unlisted: key, beyond }, new Set());
      if (!run) return false;
      const answers = optionsOf(run.result).filter((one) => !isSureError(one));
      const outputs = [
        ...actionsIn(run).flatMap((event) => (idle.has(event.at.node) ? [] : valuesOf(event))),
        ...eventsOf(run.events, "write").flatMap((write) =>
          is(write.target, "opaque") && !write.target.tainted && !isRecorded(write) ? write.value : [],
        ),
        ...answers,
        ...(isTested ? [] : answers.flatMap(dataWrittenIn)),
      ];
      // A number that passed its test is no longer what was sent.
      const numbers = eventsOf(run.events, "call").flatMap(({ callee, args }) =>
        NUMBER_TEST.test(nameOf(callee)) ? optionsOf(args[0]).filter(isParsedNumber) : [],
      );
      const isKept = (step: Opaque): boolean => keepsValue(step) && (!!beyond || !numbers.includes(step));
      return !outputs.some((value) => inputsIn(value, isKept).some(({ path }) => path[0] === key));
    },
  };
}
