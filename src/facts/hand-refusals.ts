import { eventsOf, type Event } from "../interpret/events.js";
import { ASSERTS } from "../interpret/failing-run.js";
import { checksOfField, runWithProbe, type Probe } from "../interpret/probing-run.js";
import { heldIn, inputsIn, keyOwner } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, mayBeMissing, optionsOf, ownValue, textsOf, type Opaque, type Value } from "../interpret/values.js";
import type { HandRefusals, Leniency } from "../model/usage.js";
import { isSamePath } from "../schema/paths.js";
import { ANY, type Json, type Schema, type SchemaObject } from "../schema/types.js";
import { lastName, parentOf } from "../syntax/ast.js";
import { once, perObject } from "../workspace/cache.js";
import { demandsOf, wrongTypesFor } from "./bad-values.js";
import { isRecorded } from "./early-use.js";
import { isAction, isErrorOutcome } from "./failure.js";
import { keysTestedIn } from "./hand-tests.js";
import { enforcedSchemaOf } from "./hardening.js";
import { isNotice } from "./lost-arguments.js";
import { comesFrom, isPassedOn } from "./own-checks.js";
import { nameOf } from "./steps.js";
import type { TracedTool } from "./traced.js";
import { escapesOf, inputsOf, readsOf, valuesOf } from "./usage.js";

// What a handler's own code refuses is found by following it with bad arguments. A few of those cannot show that it
// refuses all, so none of this makes a tool enforced.

/** Each try is a run of the handler. */
const MOST_TRIES = 60;
const MOST_MISSES = 5;
const UNKNOWN_KEY = "noSuchArgument";
const TYPE_TEST = /^(?:Array\.isArray|Number\.is(?:Integer|SafeInteger|Finite))$/;
const ERROR_TEXT = /^\W*(?:error|invalid|validation)\b/i;
const ASKS = /^is[A-Z]/;

const isJson = (event: Event): boolean => event.kind === "call" && nameOf(event.callee) === "JSON.stringify";

/** The text of `JSON.stringify({ id })` is not followed further, so making it counts as sending it. */
function isUse(event: Event): boolean {
  if (event.kind !== "call" || ASSERTS.test(nameOf(event.callee)) || ASKS.test(event.method ?? "")) return false;
  const makesBody = isJson(event) && is(event.args[0], "object") && !isRecorded(event);
  return makesBody || isAction(event);
}

/** Whether a call only tells a listener, or makes the text of an answer or the key of a cache. */
function sendsNothingYet(event: Event): boolean {
  if (!isJson(event)) return event.kind === "call" && isNotice(event);
  const { node } = parentOf(event.at);
  if (node.type === "ObjectProperty") return lastName(node.key) === "text";
  return node.type === "VariableDeclarator" && /key$/i.test(lastName(node.id) ?? "");
}

/** A copy of one of several answers, as in `{ ...answer }`, has the `isError` of any of them. */
const isSureError = (outcome: Value): boolean =>
  isErrorOutcome(outcome) && !(is(outcome, "object") && mayBeMissing(outcome.props.get("isError")));

/** A refusal that is only worded as one, such as "Error: …". */
const readsAsError = (outcome: Value): boolean =>
  heldIn(outcome).some(
    (part) =>
      ownValue(part, "success") === false ||
      (is(part, "opaque") && part.origin.op === "text" && ERROR_TEXT.test(textsOf(part.origin.parts[0]).join())),
  );

/** Nothing of a value is left in whether it is equal to another, as in `args.dryRun === true`. */
const keepsValue = ({ origin }: Opaque): boolean => origin.op !== "operator" || !/^[=!]==$/.test(origin.operator);

/** For the places that list the keys of a call, how many tools took an unknown key all the same. */
export type KeyTests = Map<string, number>;

/** Tries of a handler, each a call with one thing wrong. */
interface Tries {
  refuses(key: string, value: Json | undefined): boolean;
  refusesUnknownKey(): boolean;
  /** Whether a value that is wrong in this is put to no use, as in `typeof limit === "number" ? limit : 10`. */
  setsAside(key: string, wrongIn: "type" | "enum"): boolean;
  /** Whether a try so far has shown nothing, since it could not be made or ran out of steps. */
  isBlind(): boolean;
}

const NO_TRIES: Tries = {
  refuses: () => false,
  refusesUnknownKey: () => false,
  setsAside: () => false,
  isBlind: () => true,
};

function triesOf(trace: Trace, { properties = {}, required = [] }: SchemaObject, tested = new Set<string>()): Tries {
  const typeOf = (node: Schema): string | undefined =>
    typeof node === "object" && typeof node.type === "string" ? node.type : undefined;
  const fields = new Map(Object.entries(properties).map(([key, node]) => [key, typeOf(node)]));
  const holdsArguments = (value: Value): boolean => inputsIn(value).length > 0;
  const actionsIn = ({ events }: Trace): Event[] =>
    events.filter((event) => isUse(event) && valuesOf(event).some(holdsArguments));
  const watched = new Set(actionsIn(trace).flatMap((event) => (sendsNothingYet(event) ? [] : event.at.node)));
  let wasCut = false;
  const isStopped = (change?: Probe["change"], sent = fields): boolean => {
    const throwsForType = !!change && tested.has(change.key);
    const run = runWithProbe(trace, { fields: sent, change, throwsForType }, watched);
    wasCut ||= !!run?.cutShort;
    // A loop or a plain text answers in no known form, and shows its refusal by doing none of the work.
    const isRefusal = (outcome: Value): boolean =>
      isSureError(outcome) || (watched.size > 0 && (!holdsArguments(outcome) || readsAsError(outcome)));
    return !!run && !run.cutShort && optionsOf(run.result).every(isRefusal);
  };
  let tries = 0;
  let takesGoodCall: boolean | undefined;
  const refuses: Tries["refuses"] = (key, value) =>
    ++tries <= MOST_TRIES && isStopped({ key, value }) && (takesGoodCall ??= !isStopped());
  return {
    refuses,
    isBlind: () => wasCut || tries > MOST_TRIES,
    refusesUnknownKey() {
      // With every field sent, a mere count of the keys would refuse one more.
      const fewest = new Map([...fields].filter(([key]) => required.includes(key)));
      const change = { key: UNKNOWN_KEY, value: "x" };
      return refuses(change.key, change.value) && (fewest.size === fields.size || isStopped(change, fewest));
    },
    setsAside(key, wrongIn) {
      if (++tries > MOST_TRIES) return false;
      const sent = wrongIn === "type" ? new Map(fields).set(key, "symbol") : fields;
      const run = runWithProbe(trace, { fields: sent, unlisted: key }, new Set());
      if (!run || run.cutShort) return false;
      const outputs = [
        ...actionsIn(run).flatMap(valuesOf),
        ...optionsOf(run.result).filter((one) => !isSureError(one)),
      ];
      return !outputs.some((value) => inputsIn(value, keepsValue).some(({ path }) => path[0] === key));
    },
  };
}

function typeTestedBy(event: Event): Value {
  if (event.kind === "operate") return event.operator === "typeof" ? event.operands[0] : undefined;
  return event.kind === "call" && TYPE_TEST.test(nameOf(event.callee)) ? event.args[0] : undefined;
}

/** What an event asks the type of, compares with a constant, parses or looks for in a list. */
function examinedBy(event: Event): Value {
  if (event.kind === "compare") return /^(?:string|boolean)$/.test(typeof event.other) ? event.subject : undefined;
  if (event.kind === "call" && (is(event.receiver, "regexp") || nameOf(event.callee) === "URL")) return event.args[0];
  return event.kind === "lookup" ? event.key : typeTestedBy(event);
}

const branchesOf = ({ allOf = [], anyOf = [], oneOf = [] }: SchemaObject): Schema[] => [...allOf, ...anyOf, ...oneOf];

/** What the handler leaves out, unless it refuses nothing at all. */
function gapsIn(
  trace: Trace,
  schema: SchemaObject,
  canTry: boolean,
  isClosed: boolean,
  aliases: Leniency["aliases"],
): Partial<HandRefusals> {
  const { properties = {}, required = [] } = schema;
  const touched = [...readsOf(trace), ...escapesOf(trace)].map(({ input }) => input.path[0] ?? ANY);
  const isWhole = touched.includes(ANY) || inputsIn(trace.result).some(({ path }) => path.length === 0);
  const used = Object.entries(properties).flatMap(([key, node]) =>
    typeof node === "object" && (isWhole || touched.includes(key)) ? [{ key, node }] : [],
  );
  // A handler that respells its keys tests each under the new name.
  const renamed = aliases.filter(({ path: [key = "", ...rest] }) => rest.length === 0 && !touched.includes(key));
  const declaredAs = (key = ""): string => renamed.find(({ alias }) => alias === key)?.path[0] ?? key;
  const examined = trace.events.flatMap((event) => inputsOf(examinedBy(event))).map(({ path }) => declaredAs(path[0]));
  const isExamined = (key: string): boolean => examined.includes(key) || examined.includes(ANY);
  const testedKeys = new Set([...keysTestedIn(trace)].map(declaredAs));
  const mayRefuse = ({ key }: { key: string }): boolean => testedKeys.has(key) || testedKeys.has(ANY);
  const tries = once(() => (canTry ? triesOf(trace, schema, testedKeys) : NO_TRIES));
  const refusesAll = (key: string, values: Json[]): boolean =>
    values.length > 0 && values.every((value) => tries().refuses(key, value));
  // A field that may hold anything has no type to check.
  const typed = used.filter(({ node }) => wrongTypesFor(node).length > 0);
  type Field = (typeof typed)[number];
  const refusesType = perObject(
    (one: Field) => (isExamined(one.key) || mayRefuse(one)) && refusesAll(one.key, wrongTypesFor(one.node)),
  );
  const stopsType = perObject((one: Field) => refusesType(one) || tries().setsAside(one.key, "type"));
  const unexamined = typed.filter((one) => !isExamined(one.key) && !mayRefuse(one));
  const unstopped = unexamined.length > 0 ? unexamined : typed.filter((one) => !stopsType(one));
  const checksAll = typed.length > 0 && unstopped.length === 0;
  // A test of a type also counts where other arguments are put to use ahead of it.
  const tested = trace.events.flatMap((event) => (isRecorded(event) ? [] : inputsOf(typeTestedBy(event))));
  const isWorkedWith = (key: string): boolean =>
    isPassedOn(trace.events, [key]) ||
    eventsOf(trace.events, "call").some(({ receiver }) => comesFrom(receiver, { path: [key] }));
  const isTypeAsked = ({ key }: Field): boolean => tested.some(({ path }) => isSamePath(path, [key]));
  const isChecked = (one: Field): boolean =>
    isTypeAsked(one) && isWorkedWith(one.key) ? stopsType(one) : refusesType(one);
  const isUndecided = (one: Field): boolean => mayRefuse(one) || (isTypeAsked(one) && tries().isBlind());
  if (!isClosed && !checksAll && !typed.some(mayRefuse) && !typed.some(isChecked) && !typed.some(isUndecided))
    return {};
  const untyped = unstopped.filter((one) => !isUndecided(one));
  if (untyped.length > 0) return { untyped: untyped.map(({ key }) => key) };
  if (unstopped.length > 0) return { unproven: unstopped.map(({ key }) => key) };
  const usesOtherKeys = isWhole || touched.some((key) => !Object.hasOwn(properties, key));
  // A key that is missing finds no entry either.
  const isLookedUp = (key: string): boolean =>
    eventsOf(trace.events, "lookup").some((one) => is(one.table, "map") && comesFrom(one.key, { path: [key] }));
  // What a validator of one field asks beyond its type is not read.
  const isParsed = ({ key }: Field): boolean => checksOfField(trace, key).length > 0;
  const unchecked = [
    ...used
      .filter((one) => !isParsed(one))
      .flatMap(({ key, node }) => [
        ...(required.includes(key) && !isLookedUp(key) && !tries().refuses(key, undefined)
          ? [`that \`${key}\` is sent`]
          : []),
        ...demandsOf(node, [key]).flatMap(({ name, values, isEnum }) =>
          values.length === 0 || refusesAll(key, values) || (isEnum && tries().setsAside(key, "enum")) ? [] : name,
        ),
      ]),
    ...(usesOtherKeys && !isClosed ? ["the keys that it uses and the schema lacks"] : []),
  ];
  const untried = used.filter((one) =>
    demandsOf(one.node, [one.key]).some(({ values }) => values.length === 0 || isParsed(one)),
  );
  const paired = branchesOf(schema).flatMap((one) => (typeof one === "object" && one.required) || []);
  return { unchecked, untried: [...new Set([...untried.map(({ key }) => key), ...paired])] };
}

/** Most code that lists the keys only cleans or logs them. Once it has let a few tools' through, it is not tried again. */
function refusesUnknownKeys(trace: Trace, schema: SchemaObject, keyTests: KeyTests): boolean {
  const { events } = trace;
  const listings = eventsOf(events, "enumerate").filter(({ input }) => input.path.length === 0);
  // A copy alone refuses nothing, and many handlers make one of their own.
  const loops = listings.filter(({ at: { node } }) => node.type !== "RestElement" && node.type !== "SpreadElement");
  const places = [...new Set(loops.map(({ at: { file, node } }) => `${file.path}:${node.start}`))].join();
  const misses = keyTests.get(places) ?? 0;
  if (loops.length === 0 || misses === MOST_MISSES) return false;
  const testsKey = (event: Event): boolean =>
    event.kind !== "enter" && valuesOf(event).some((value) => keyOwner(value)?.path.length === 0);
  if (!listings.some(({ at }) => at.node.type === "RestElement") && !events.some(testsKey)) return false;
  const isRefused = triesOf(trace, schema).refusesUnknownKey();
  keyTests.set(places, isRefused ? -Infinity : misses + 1);
  return isRefused;
}

/** What a handler refuses by tests of its own, ahead of any use. */
export function handRefusalsOf(
  tool: TracedTool,
  trace: Trace,
  keyTests: KeyTests,
  aliases: Leniency["aliases"],
): HandRefusals {
  const { validation } = tool;
  const schema = enforcedSchemaOf(tool);
  const json = schema?.json;
  const seesRawArguments = validation.by === "nothing" || (validation.by === "library" && !!validation.checks);
  if (typeof json !== "object" || !seesRawArguments) return { unknownKeys: false };
  const isOfFields = branchesOf(json).every((one) => typeof one === "object" && Object.keys(one).join() === "required");
  const canTry = !schema?.limitations.length && !trace.cutShort && !json.$ref && isOfFields;
  const unknownKeys = canTry && refusesUnknownKeys(trace, json, keyTests);
  return { unknownKeys, ...(validation.by === "nothing" && gapsIn(trace, json, canTry, unknownKeys, aliases)) };
}
