import { is, operandsOf, type Value } from "../interpret/values.js";

const DEEPEST = 24;

function partsOf(value: Value): Value[] {
  if (is(value, "object"))
    return [...value.props.keys(), ...value.props.values(), ...value.spreads.map(({ source }) => source)];
  if (is(value, "array")) return value.items;
  if (is(value, "choice")) return value.options;
  if (is(value, "regexp")) return [value.source, value.flags];
  return is(value, "opaque") ? operandsOf(value.origin) : [];
}

/** Whether two runs of the same code made the same thing, as a factory does that is given the same options twice. */
export function isSameValue(a: Value, b: Value, compared = new Map<Value, Value>(), depth = 0): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || a.kind !== b.kind) return false;
  if (compared.get(a) === b || depth > DEEPEST) return true;
  compared.set(a, b);
  if ("at" in a && "at" in b && a.at.node !== b.at.node) return false;
  const [left, right] = [partsOf(a), partsOf(b)];
  return (
    left.length === right.length && left.every((part, index) => isSameValue(part, right[index], compared, depth + 1))
  );
}
