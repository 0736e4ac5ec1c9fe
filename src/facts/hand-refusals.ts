import { eventsOf, type Event } from "../interpret/events.js";
import { inputsIn, keyOwner } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import type { HandRefusals, Leniency } from "../model/usage.js";
import { getOwn } from "../schema/json.js";
import { isSamePath } from "../schema/paths.js";
import { ANY, type Json, type SchemaObject } from "../schema/types.js";
import { once, perObject } from "../workspace/cache.js";
import { wrongTypesFor } from "./bad-values.js";
import { withoutRecords } from "./early-use.js";
import { branchesOf, restOf, type Field } from "./hand-demands.js";
import { examinedBy, keysTestedIn, numberTestedBy, typeTestedBy } from "./hand-tests.js";
import { NO_TRIES, triesOf, UNKNOWN_KEY, type Tries } from "./hand-tries.js";
import { enforcedSchemaOf } from "./hardening.js";
import { isAnnounced } from "./lost-arguments.js";
import { comesFrom, isPassedOn } from "./own-checks.js";
import { sinksOf } from "./sinks/index.js";
import type { TracedTool } from "./traced.js";
import { isPutToUse, isUsedByName, keysSentAsTheyCame } from "./used-keys.js";
import { escapesOf, inputsOf, readsOf, valuesOf } from "./usage.js";

// What a handler's own code refuses is found by following it with bad arguments. A few of those cannot show that it
// refuses all, so none of this makes a tool enforced.

const MOST_MISSES = 5;

/** For the places that list the keys of a call, how many tools took an unknown key all the same. */
export type KeyTests = Map<string, number>;

/** A copy that is made key by key looks like a use of any key, until the keys are spelt out. */
function usesUnknownKey(tries: Tries): boolean {
  const run = tries.speltOut(UNKNOWN_KEY);
  return !run || !isPutToUse(run) || isPutToUse(run, UNKNOWN_KEY);
}

/** What the handler leaves out, unless it refuses nothing at all. */
function gapsIn(
  trace: Trace,
  schema: SchemaObject,
  tries: () => Tries,
  isClosed: boolean,
  aliases: Leniency["aliases"],
): Partial<HandRefusals> {
  const { properties = {} } = schema;
  const work = withoutRecords(trace);
  const touched = [...readsOf(work), ...escapesOf(work)].map(({ input }) => input.path[0] ?? ANY);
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
  // A handler whose keys have all drifted from the schema's has no declared field to try.
  if (used.length === 0 && touched.length > 0 && touched.every((key) => testedKeys.has(key)))
    return { unproven: [...new Set(touched)] };
  const refuses = (key: string, value?: Json): boolean => tries().refuses(key, value, testedKeys.has(key));
  const refusesAll = (key: string, values: Json[]): boolean =>
    values.length > 0 && values.every((value) => refuses(key, value));
  // A field that may hold anything has no type to check.
  const typed = used.filter(({ node }) => wrongTypesFor(node).length > 0);
  const refusesType = perObject(
    (one: Field) => (isExamined(one.key) || mayRefuse(one)) && refusesAll(one.key, wrongTypesFor(one.node)),
  );
  const stopsType = perObject((one: Field) => refusesType(one) || tries().setsAside(one.key, "type", mayRefuse(one)));
  const unexamined = typed.filter((one) => !isExamined(one.key) && !mayRefuse(one));
  const unstopped = unexamined.some(({ key }) => isPutToUse(trace, key))
    ? unexamined
    : typed.filter((one) => unexamined.includes(one) || !stopsType(one));
  const checksAll = typed.length > 0 && unstopped.length === 0;
  // A test of a type also counts where other arguments are put to use ahead of it.
  const tested = work.events.flatMap((event) => inputsOf(numberTestedBy(event) ?? typeTestedBy(event)));
  const isWorkedWith = (key: string): boolean =>
    isPassedOn(trace.events, [key]) ||
    eventsOf(trace.events, "call").some(({ receiver }) => comesFrom(receiver, { path: [key] }));
  const isTypeAsked = ({ key }: Field): boolean => tested.some(({ path }) => isSamePath(path, [key]));
  const isChecked = (one: Field): boolean =>
    isTypeAsked(one) && (isWorkedWith(one.key) || isUsedByName(trace, one.key)) ? stopsType(one) : refusesType(one);
  const isUndecided = (one: Field): boolean =>
    mayRefuse(one) || (isTypeAsked(one) && (tries().isBlind() || isAnnounced(trace)));
  // No wrong type is tried for a field with several.
  const mixed = used.filter((one) => !typed.includes(one) && branchesOf(one.node).length > 0 && mayRefuse(one));
  if (typed.length === 0 && mixed.length > 0) return { unproven: mixed.map(({ key }) => key) };
  if (!isClosed && !checksAll && mixed.length === 0 && !typed.some(isChecked) && !typed.some(isUndecided)) return {};
  const untyped = unstopped.filter((one) => !isUndecided(one));
  // A call that has every key may be refused, and then shows nothing.
  const isFilteredOut = (key: string, run = tries().speltOut()): boolean =>
    !!run && isPutToUse(run) && !isPutToUse(run, key);
  const inUse = untyped.filter(
    ({ key }) => isUsedByName(trace, key) || (isPutToUse(trace, key) && !isFilteredOut(key)),
  );
  // Where a handler picks out each field itself, what is given them all is a history or another tool's handler.
  const isSent = (key: string): boolean =>
    keysSentAsTheyCame(trace).has(key) ||
    (keysSentAsTheyCame(trace).has(ANY) && !used.every((one) => touched.includes(one.key)));
  const isSorted = (one: Field): boolean => isTypeAsked(one) || (examined.includes(one.key) && !isWorkedWith(one.key));
  const open = inUse.filter((one) => !isSorted(one) || isSent(one.key));
  if (open.length > 0) return { untyped: open.map(({ key }) => key) };
  if (untyped.length > 0 && inUse.length === 0) return { onlyTested: untyped.map(({ key }) => key) };
  if (unstopped.length > 0) return { unproven: unstopped.map(({ key }) => key) };
  const usesOtherKeys = (): boolean =>
    touched.some((key) => key !== ANY && !Object.hasOwn(properties, key)) ||
    (isWhole && isUsedByName(trace, ANY) && usesUnknownKey(tries()));
  const rest = restOf(schema, used, { trace, tries, tested, refuses, refusesType });
  if (!isClosed && schema.additionalProperties !== true && usesOtherKeys())
    rest.unchecked.push("the keys that it uses and the schema lacks");
  // A handler that only looks its arguments up has no test whose gaps could be named.
  const hasTest = isClosed || tested.length > 0 || typed.some(refusesType);
  return rest.unchecked.length > 0 && !isPutToUse(trace) && !hasTest ? {} : rest;
}

/** Most code that lists the keys only cleans or logs them. Once it has let a few tools' through, it is not tried again. */
function refusesUnknownKeys({ events }: Trace, tries: () => Tries, keyTests: KeyTests): boolean {
  const listings = eventsOf(events, "enumerate").filter(({ input }) => input.path.length === 0);
  // A copy alone refuses nothing, and many handlers make one of their own.
  const loops = listings.filter(({ at: { node } }) => node.type !== "RestElement" && node.type !== "SpreadElement");
  const places = [...new Set(loops.map(({ at: { file, node } }) => `${file.path}:${node.start}`))].join();
  const misses = keyTests.get(places) ?? 0;
  if (loops.length === 0 || misses === MOST_MISSES) return false;
  const testsKey = (event: Event): boolean =>
    event.kind !== "enter" && valuesOf(event).some((value) => keyOwner(value)?.path.length === 0);
  if (!listings.some(({ at }) => at.node.type === "RestElement") && !events.some(testsKey)) return false;
  const isRefused = tries().refusesUnknownKey();
  keyTests.set(places, isRefused ? -Infinity : misses + 1);
  return isRefused;
}

/** Harmless, so that a list of bad characters does not refuse them, and one passes `parseInt`. */
const PLAIN_TEXTS = ["word", "1 word"];

/** The arguments of another type that reach a sink, where the handler refuses any text for them. */
function keysClosedToText(trace: Trace, { properties = {} }: SchemaObject, tries: () => Tries): string[] {
  const keys = new Set(sinksOf(trace).flatMap(({ insertions }) => insertions.map(({ path: [key = ANY] }) => key)));
  return [...keys].filter((key) => {
    const node = getOwn(properties, key);
    const isScalar = typeof node === "object" && /^(?:number|integer|boolean)$/.test(String(node.type));
    return isScalar && PLAIN_TEXTS.every((text) => tries().refuses(key, text));
  });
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
  const tries = once(() => (canTry ? triesOf(trace, json) : NO_TRIES));
  const unknownKeys = canTry && refusesUnknownKeys(trace, tries, keyTests);
  if (validation.by !== "nothing") return { unknownKeys };
  const gaps = gapsIn(trace, json, tries, unknownKeys, aliases);
  return { unknownKeys, ...gaps, closedToText: keysClosedToText(trace, json, tries) };
}
