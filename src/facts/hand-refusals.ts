import { eventsOf, type Event } from "../interpret/events.js";
import { runWithProbe, type Probe } from "../interpret/probing-run.js";
import { inputsIn, keyOwner } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { optionsOf, type Value } from "../interpret/values.js";
import type { HandRefusals } from "../model/usage.js";
import { ANY, type Json, type Schema, type SchemaObject } from "../schema/types.js";
import { demandsOf, wrongTypesFor } from "./bad-values.js";
import { isAction, isErrorOutcome } from "./failure.js";
import { enforcedSchemaOf } from "./hardening.js";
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

/** For the places that look at the keys of a call, how many tools took an unknown key all the same. */
export type KeyTests = Map<string, number>;

type Refuses = (key: string, value: Json | undefined) => boolean;

function refuserOf(trace: Trace, properties: Record<string, Schema>): Refuses {
  const typeOf = (node: Schema): string | undefined =>
    typeof node === "object" && typeof node.type === "string" ? node.type : undefined;
  const fields = new Map(Object.entries(properties).map(([key, node]) => [key, typeOf(node)]));
  const holdsArguments = (value: Value): boolean => inputsIn(value).length > 0;
  const actions = trace.events.filter((event) => isAction(event) && valuesOf(event).some(holdsArguments));
  const watched = new Set(actions.map(({ at }) => at.node));
  const isStopped = (change?: Probe["change"]): boolean => {
    const run = runWithProbe(trace, { fields, change }, watched);
    // A loop or a plain "Error: …" text answers in no known form, and shows its refusal by doing none of the work.
    const isRefusal = (outcome: Value): boolean =>
      isErrorOutcome(outcome) || (watched.size > 0 && !holdsArguments(outcome));
    return !!run && !run.cutShort && optionsOf(run.result).every(isRefusal);
  };
  let tries = 0;
  let takesGoodCall: boolean | undefined;
  return (key, value) => ++tries <= MOST_TRIES && isStopped({ key, value }) && (takesGoodCall ??= !isStopped());
}

/** What an event asks the type of, or looks for in a list. */
function examinedBy(event: Event): Value {
  if (event.kind === "operate") return event.operator === "typeof" ? event.operands[0] : undefined;
  if (event.kind === "call") return TYPE_TEST.test(nameOf(event.callee)) ? event.args[0] : undefined;
  if (event.kind === "compare") return typeof event.other === "string" ? event.subject : undefined;
  return event.kind === "lookup" ? event.key : undefined;
}

/** Undefined unless each argument that is used is refused for a wrong type. */
function uncheckedIn(trace: Trace, schema: SchemaObject, refuses: Refuses, isClosed: boolean): string[] | undefined {
  const { properties = {}, required = [] } = schema;
  const touched = [...readsOf(trace), ...escapesOf(trace)].map(({ input }) => input.path[0] ?? ANY);
  const isWhole = touched.includes(ANY) || inputsIn(trace.result).some(({ path }) => path.length === 0);
  const used = Object.entries(properties).flatMap(([key, node]) =>
    typeof node === "object" && (isWhole || touched.includes(key)) ? [{ key, node }] : [],
  );
  const examined = trace.events.flatMap((event) => inputsOf(examinedBy(event))).map(({ path }) => path[0]);
  if (used.length === 0 || !used.every(({ key }) => examined.includes(key) || examined.includes(ANY))) return undefined;
  const refusesAll = (key: string, values: Json[]): boolean =>
    values.length > 0 && values.every((value) => refuses(key, value));
  if (!used.every(({ key, node }) => refusesAll(key, wrongTypesFor(node)))) return undefined;
  const usesOtherKeys = isWhole || touched.some((key) => !Object.hasOwn(properties, key));
  return [
    ...used.flatMap(({ key, node }) => [
      ...(required.includes(key) && !refuses(key, undefined) ? [`that \`${key}\` is sent`] : []),
      ...demandsOf(node, [key]).flatMap(({ name, values }) => (refusesAll(key, values) ? [] : name)),
    ]),
    ...(usesOtherKeys && !isClosed ? ["the keys that it uses and the schema lacks"] : []),
  ];
}

/** Most code that looks at every key only cleans or logs. Once a piece has let a few tools' through, it is not tried again. */
function refusesUnknownKeys({ events }: Trace, refuses: Refuses, keyTests: KeyTests): boolean {
  const isOfKey = (value: Value): boolean => keyOwner(value)?.path.length === 0;
  const tests = events.filter((event) => event.kind !== "enter" && valuesOf(event).some(isOfKey));
  const places = [...new Set(tests.map(({ at }) => at.node))].map(({ start, end }) => `${start}-${end}`).join();
  const misses = keyTests.get(places) ?? 0;
  if (tests.length === 0 || misses === MOST_MISSES) return false;
  const isRefused = refuses(UNKNOWN_KEY, "x");
  keyTests.set(places, isRefused ? -Infinity : misses + 1);
  return isRefused;
}

/** What a handler refuses by tests of its own, ahead of any use. */
export function handRefusalsOf(tool: TracedTool, trace: Trace, keyTests: KeyTests): HandRefusals {
  const { validation } = tool;
  const schema = enforcedSchemaOf(tool);
  const json = schema?.limitations.length === 0 && typeof schema.json === "object" ? schema.json : undefined;
  const seesRawArguments = validation.by === "nothing" || (validation.by === "library" && !!validation.checks);
  if (!json || !seesRawArguments || trace.cutShort || json.allOf || json.anyOf || json.oneOf || json.$ref)
    return { unknownKeys: false };
  let refuser: Refuses | undefined;
  const refuses: Refuses = (key, value) => (refuser ??= refuserOf(trace, json.properties ?? {}))(key, value);
  const listsKeys = eventsOf(trace.events, "enumerate").some(({ input }) => input.path.length === 0);
  const unknownKeys = listsKeys && refusesUnknownKeys(trace, refuses, keyTests);
  return {
    unknownKeys,
    unchecked: validation.by === "nothing" ? uncheckedIn(trace, json, refuses, unknownKeys) : undefined,
  };
}
