import {
  hasProps,
  is,
  isPrimitive,
  operandsOf,
  optionsOf,
  ownValue,
  type Input,
  type Opaque,
  type Value,
} from "./values.js";

const MOST_VISITS = 2000;

function search(root: Value, next: (value: Value) => Iterable<Value>): Value[] {
  const seen = new Set([root]);
  for (const value of seen) {
    if (seen.size > MOST_VISITS) break;
    for (const part of next(value)) if (!isPrimitive(part)) seen.add(part);
  }
  return [...seen];
}

function contentsOf(value: Value): Iterable<Value> {
  if (is(value, "choice")) return value.options;
  if (is(value, "promise")) return [value.value];
  if (is(value, "array")) return value.items;
  if (is(value, "map") || is(value, "set")) return value.entries.values();
  return is(value, "object") ? [...value.props.values(), ...value.spreads.map(({ source }) => source)] : [];
}

/** The value and all that it holds, at any depth. */
export const heldIn = (value: Value): Value[] =>
  isPrimitive(value) || value.kind === "input" || value.kind === "opaque" ? [value] : search(value, contentsOf);

/** What a value holds, or was computed from where the caller has a say in it. An instance counts as holding nothing. */
export function partsOf(value: Value): Iterable<Value> {
  if (is(value, "opaque")) return value.tainted ? operandsOf(value.origin) : [];
  return hasProps(value) && value.proto !== undefined ? [] : contentsOf(value);
}

/** The value and all that it holds or was computed from. Pass `through` to stop at some computations. */
export const sourcesOf = (value: Value, through: (step: Opaque) => boolean = () => true): Value[] =>
  search(value, (part) => (is(part, "opaque") && part.tainted && !through(part) ? [] : partsOf(part)));

/** The arguments that the value holds or was computed from. */
export const inputsIn = (value: Value, through?: (step: Opaque) => boolean): Input[] =>
  sourcesOf(value, through).filter((source) => is(source, "input"));

/** The argument object that a part belongs to. */
export const rootOf = (input: Input): Input => (input.parent ? rootOf(input.parent) : input);

/** A table renames a key that it is given as it is. Under a longer text, as in a cache, it holds something else. */
const mayRename = ({ origin }: Opaque): boolean =>
  origin.op !== "member" || !optionsOf(origin.key).some((key) => is(key, "opaque") && key.origin.op === "text");

/** The argument of which `key` is any key, perhaps renamed. */
export function keyOwner(key: Value): Input | undefined {
  for (const source of sourcesOf(key, mayRename))
    if (is(source, "opaque") && source.origin.op === "key") return source.origin.of;
  return undefined;
}

/** The expression that first made a value unknown, such as the `process.env.X` inside a template. */
export function rootCause(value: Opaque): Opaque {
  const { origin } = value;
  const operands = origin.op === "text" || origin.op === "operator" ? operandsOf(origin) : [];
  const cause = operands.flatMap(heldIn).find((operand) => is(operand, "opaque"));
  return cause ? rootCause(cause) : value;
}

/** The opaque value that a chain of properties and calls starts at: the `a` of `a.b().c`. */
export function originOf(value: Value): Opaque | undefined {
  let current = value;
  while (is(current, "opaque")) {
    const { origin } = current;
    if (origin.op !== "member" && origin.op !== "call") return current;
    current = origin.op === "member" ? origin.object : origin.callee;
  }
  return undefined;
}

/** The package that an opaque value comes from. */
export function moduleOf(value: Value): string | undefined {
  const origin = originOf(value)?.origin;
  return origin?.op === "import" ? origin.module : undefined;
}

/** The names of Node's functions that take a path as text. */
export const PATH_FUNCTION =
  /^path(?:[./](?:posix|win32))?\.(join|resolve|normalize|relative|isAbsolute|(?:base|dir|ext)name)$/;

export const MAKES_NUMBER = /^(?:Number|BigInt|(?:Number\.)?parse(?:Int|Float))$/;

const makerOf = (value: Value): string =>
  (is(value, "opaque") && value.origin.op === "call" && value.name?.slice(0, -2)) || "";

export const isMadeNumber = (value: Value): boolean => MAKES_NUMBER.test(makerOf(value));

/** As `parseInt(text)`, which reads as far as the number goes, and so takes "1; x". */
export const isParsedNumber = (value: Value): boolean => isMadeNumber(value) && makerOf(value).includes("parse");

/** What `JSON.stringify` was given, where the value is its answer. */
export const stringifiedIn = (value: Value): Value[] | undefined =>
  is(value, "opaque") && value.origin.op === "call" && value.name === "JSON.stringify()"
    ? value.origin.args
    : undefined;

/** The functions that write data out as text, which is not followed further. */
export const SERIALISES = /^(?:JSON\.stringify|yaml\.stringify|js-yaml\.(?:dump|safeDump))$/;

/** The data that such a function was given, where the value is its answer. */
export const serialisedIn = (value: Value): Value =>
  is(value, "opaque") && value.origin.op === "call" && SERIALISES.test(makerOf(value))
    ? value.origin.args[0]
    : undefined;

/** Whether data reports a failure, so that an argument in it is only quoted. An `error` that is a field of something may be absent. */
export function reportsError(data: Value): boolean {
  const error = ownValue(data, "error");
  const isField = (one: Value): boolean =>
    is(one, "input") || (is(one, "opaque") && one.origin.op === "member" && one.origin.key !== "message");
  return ownValue(data, "success") === false || optionsOf(error).every((one) => !!one && !isField(one));
}

/** The reason for the arguments of a function that is entered though nothing was seen to call it. */
export const NO_CALLER = "it is a parameter, and no caller was found";

/** Whether a value is unknown because it comes from such an argument. */
export const awaitsCaller = (value: Value): boolean =>
  optionsOf(value).some((option) => {
    const origin = is(option, "opaque") ? originOf(rootCause(option))?.origin : undefined;
    return origin?.op === "unknown" && origin.reason === NO_CALLER;
  });
