import { eventsOf } from "../interpret/events.js";
import { checksOfField, keepsTo, type Bound } from "../interpret/probing-run.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, operandsOf, type Input, type Opaque } from "../interpret/values.js";
import { isSamePath } from "../schema/paths.js";
import { ANY, type ArgumentPath, type Json, type Schema, type SchemaObject } from "../schema/types.js";
import { demandsOf, type Demand } from "./bad-values.js";
import { withoutRecords } from "./early-use.js";
import type { Tries } from "./hand-tries.js";
import { usesArguments } from "./lost-arguments.js";
import { comesFrom } from "./own-checks.js";
import { inputsOf, valuesOf } from "./usage.js";

// Once a handler is seen to stop each wrong type, this finds what else its schema asks and it does not check.

export interface Field {
  key: string;
  node: SchemaObject;
}

interface Handler {
  trace: Trace;
  tries(): Tries;
  /** The arguments whose type it asks. */
  tested: Input[];
  /** Without a value, the key is left out. */
  refuses(key: string, value?: Json): boolean;
  refusesType(field: Field): boolean;
}

export const branchesOf = ({ allOf = [], anyOf = [], oneOf = [] }: SchemaObject): Schema[] => [
  ...allOf,
  ...anyOf,
  ...oneOf,
];

/** Whether `Math.min` or `Math.max` brings a number within a limit on its way to every use. */
function isClamped({ events, result }: Trace, key: string, bound: Bound): boolean {
  const clamp = bound.keyword === "minimum" ? "Math.max()" : "Math.min()";
  const isFree = ({ name, origin }: Opaque): boolean =>
    name !== clamp || !operandsOf(origin).some((one) => keepsTo(bound, one));
  const outputs = [...events.filter(usesArguments).flatMap(valuesOf), result];
  const arrives = (through?: typeof isFree): boolean =>
    outputs.some((value) => inputsIn(value, through).some(({ path: [first = ANY] }) => first === key || first === ANY));
  return arrives() && !arrives(isFree);
}

/** Whether a handler tests an argument as it is, or has a default for it. */
const isAskedFor = ({ events }: Trace, key: string): boolean =>
  events
    .filter(({ kind }) => kind === "test" || kind === "fallback" || kind === "compare")
    .flatMap(valuesOf)
    .flatMap(inputsOf)
    .some(({ path }) => isSamePath(path, [key]));

/** A key that is missing finds no entry in a table either, unless the handler first asks whether it is there. */
const needsKey = ({ trace, refuses, refusesType }: Handler, field: Field): boolean =>
  eventsOf(trace.events, "lookup").some(
    ({ key, table }) =>
      comesFrom(key, { path: [field.key] }) &&
      (is(table, "map") || (!isAskedFor(trace, field.key) && refusesType(field))),
  ) || refuses(field.key);

function isHeld({ trace, tries, refuses }: Handler, { key, node }: Field, { values, keyword }: Demand): boolean {
  const isRefused = (): boolean => values.every((value) => refuses(key, value));
  if (keyword !== "minimum" && keyword !== "maximum")
    return isRefused() || (keyword === "enum" && tries().setsAside(key, keyword));
  const bound: Bound = { keyword, limit: Number(node[keyword]) };
  // A clamp shows in the trace, and spares a run of the handler.
  return isClamped(trace, key, bound) || isRefused() || tries().setsAside(key, bound);
}

const isBranchedOn = ({ trace, tested }: Handler, path: ArgumentPath): boolean =>
  tested.some((one) => isSamePath(one.path, path)) ||
  eventsOf(withoutRecords(trace).events, "test").some(({ value }) => comesFrom(value, { path }));

/** What a handler is not seen to check, as a sentence names it, and the keys of which not all could be tried. */
export function restOf(
  schema: SchemaObject,
  used: Field[],
  handler: Handler,
): { unchecked: string[]; untried: string[] } {
  const unchecked: string[] = [];
  const untried = new Set<string>();
  for (const field of used) {
    const { key, node } = field;
    // What a validator of one field asks beyond its type is not read.
    const isParsed = checksOfField(handler.trace, key).length > 0;
    if (!isParsed && schema.required?.includes(key) && !needsKey(handler, field))
      unchecked.push(`that \`${key}\` is sent`);
    for (const demand of demandsOf(node, [key])) {
      const canTry = !isParsed && demand.values.length > 0;
      if (canTry && isHeld(handler, field, demand)) continue;
      // A filter drops the items of a wrong type, and a helper may refuse them, which no try shows.
      if (!canTry || (demand.isOfItemType && isBranchedOn(handler, [key, ANY]))) untried.add(key);
      else unchecked.push(demand.name);
    }
  }
  const paired = branchesOf(schema).flatMap((one) => (typeof one === "object" && one.required) || []);
  return { unchecked, untried: [...new Set([...untried, ...paired])] };
}
