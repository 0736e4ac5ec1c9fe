import type { Machine } from "./machine.js";
import { is, isPrimitive, mayBeMissing, operandsOf, type Value } from "./values.js";

// An item that may be absent often stands for any number of unknown ones. A loop over ten of those that adds one for
// each to another list, inside a second such loop, makes a hundred that say no more than the first.

/** Values that take longer to tell apart count as different. */
const MOST_COMPARISONS = 300;
/** Items that are alike come from one loop, and so stand close together. */
const NEIGHBOURS = 6;
const CALLS_BACK = /^(?:then|catch|finally|map|flatMap|forEach|filter|find|findLast|some|every|reduce)$/;

/** The pairs that are being compared, or have proved alike. */
const pairs = new Map<Value, Value>();

function areAllAlike(these: readonly Value[], those: readonly Value[]): boolean {
  return these.length === those.length && these.every((one, index) => areAlike(one, those[index]));
}

/** Whether the same code made two values in the same way from the same parts. */
function areAlike(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (isPrimitive(a) || isPrimitive(b) || a.kind !== b.kind) return false;
  if (pairs.get(a) === b) return true;
  if (pairs.has(a) || pairs.set(a, b).size > MOST_COMPARISONS) return false;
  if (is(a, "choice") && is(b, "choice")) return areAllAlike(a.options, b.options);
  if (is(a, "promise") && is(b, "promise")) return areAlike(a.value, b.value);
  if (!("at" in a && "at" in b) || a.at.node !== b.at.node) return false;
  if (is(a, "array") && is(b, "array")) return areAllAlike(a.items, b.items);
  if (is(a, "opaque") && is(b, "opaque")) {
    const [one, other] = [a.origin, b.origin];
    if (one.op === "key") return other.op === "key" && one.of === other.of;
    return one.op === other.op && a.name === b.name && areAllAlike(operandsOf(one), operandsOf(other));
  }
  if (!is(a, "object") || !is(b, "object") || a.props.size !== b.props.size) return false;
  for (const [key, part] of a.props) if (!b.props.has(key) || !areAlike(part, b.props.get(key))) return false;
  const [these, those] = [a, b].map(({ spreads }) => spreads.map(({ source }) => source)) as [Value[], Value[]];
  return areAlike(a.proto, b.proto) && areAllAlike(these, those);
}

function withoutRepeats(values: Value[], mayGo: (value: Value) => boolean): Value[] {
  const kept: Value[] = [];
  const repeats = (value: Value): boolean =>
    kept.slice(-NEIGHBOURS).some((other) => {
      const isAlike = areAlike(value, other);
      pairs.clear();
      return isAlike;
    });
  for (const value of values) if (!mayGo(value) || !repeats(value)) kept.push(value);
  return kept;
}

/** The items that a loop need be given. */
export function unlikeItems(m: Machine, items: Value[]): Value[] {
  const kept = withoutRepeats(items, mayBeMissing);
  m.stepOver(items.length - kept.length);
  return kept;
}

/** Of the values that a method may be called on, those that it need be called on. */
export const unlikeReceivers = (options: Value[], method = ""): Value[] =>
  options.length > 1 && CALLS_BACK.test(method) ? withoutRepeats(options, () => true) : options;
