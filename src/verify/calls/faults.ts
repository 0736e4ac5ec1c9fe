import { isJsonObject } from "../../schema/json.js";
import type { Json, JsonObject, SchemaObject } from "../../schema/types.js";
import { isCheckedFormat } from "../../schema/zod/formats.js";
import type { BadCallKind } from "../types.js";
import { propertyOf, typeOfShape } from "./shapes.js";

/** One way to spoil a value. The first of `values` that the schema refuses is sent. */
interface Fault {
  kind: BadCallKind;
  values: Json[];
  /** The key that is missing or added. */
  key?: string;
}

const UNKNOWN_KEY = "unexpected_key";
const LONGEST_STRING = 200_000;
const LONGEST_LIST = 2000;

/** No handler makes sense of these, whereas many take `"12"` for a number or one string for a list. */
const WRONG_TYPES: Record<string, Json[]> = {
  string: [{ $ne: null }, [[]], true],
  number: ["many", { $gt: 0 }],
  integer: ["many", { $gt: 0 }],
  boolean: ["perhaps", { $ne: null }],
  other: [12345, true, "text"],
};

/** Every way to spoil `good` itself, leaving aside what is inside it. */
export function faultsOf(shape: SchemaObject, good: Json, isRoot: boolean): Fault[] {
  const faults: Fault[] = [];
  const type = typeOfShape(shape) ?? typeof good;
  if (!isRoot) faults.push({ kind: "wrong-type", values: WRONG_TYPES[type] ?? WRONG_TYPES.other! });
  if (shape.enum || shape.const !== undefined) {
    return [...faults, { kind: "enum", values: [typeof good === "number" ? 987_654 : "not-listed"] }];
  }
  if (typeof good === "string") faults.push(...stringFaults(shape, good));
  if (typeof good === "number") faults.push(...numberFaults(shape, good));
  if (Array.isArray(good)) faults.push(...listFaults(shape, good));
  if (isJsonObject(good)) faults.push(...objectFaults(shape, good));
  return [...faults, ...prototypeFaults(shape, good, isRoot)];
}

const only = (condition: unknown, kind: BadCallKind, values: () => Json[]): Fault[] =>
  condition ? [{ kind, values: values() }] : [];

function stringFaults(shape: SchemaObject, good: string): Fault[] {
  const { minLength = 0, maxLength = Infinity, pattern, format = "", "x-patterns": added } = shape;
  const isId = added !== undefined;
  return [
    ...only(minLength > 0, "bound", () => [good.slice(0, minLength - 1)]),
    ...only(!isId && maxLength < LONGEST_STRING, "bound", () => [good.padEnd(maxLength + 1, good.at(-1) ?? "a")]),
    ...only(pattern !== undefined, "pattern", () => ["../../etc/passwd", "no match!\n", "0"]),
    ...only(isCheckedFormat(format), "format", () => ["not valid ("]),
    ...only(isId, "hostile-id", () => ["../../admin"]),
    ...only(isId, "hostile-id", () => ["1' OR '1'='1", "1\r\nX-Admin: true"]),
  ];
}

function numberFaults(shape: SchemaObject, good: number): Fault[] {
  const { type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = shape;
  const outside = [
    minimum === undefined ? exclusiveMinimum : minimum - 1,
    maximum === undefined ? exclusiveMaximum : maximum + 1,
    multipleOf === undefined ? undefined : good + multipleOf / 2,
  ];
  return [
    ...only(type === "integer", "wrong-type", () => [good + 0.5]),
    // Zod 4 advertises the limits of a safe integer for every `.int()`, and those are not the author's bounds.
    ...outside.flatMap((value) => only(Math.abs(value ?? Infinity) < Number.MAX_SAFE_INTEGER, "bound", () => [value!])),
  ];
}

function listFaults({ minItems = 0, maxItems = Infinity, uniqueItems }: SchemaObject, good: Json[]): Fault[] {
  const repeated = (length: number): Json[] => Array.from({ length }, (_, index) => good[index] ?? good[0] ?? null);
  return [
    ...only(minItems > 0, "bound", () => [good.slice(0, minItems - 1)]),
    ...only(maxItems < LONGEST_LIST, "bound", () => [repeated(maxItems + 1)]),
    ...only(uniqueItems, "bound", () => [[...good, good[0] ?? null]]),
  ];
}

function objectFaults(shape: SchemaObject, good: JsonObject): Fault[] {
  // A key with a default is often listed as required and meant as optional.
  const needed = (shape.required ?? []).filter((key) => (propertyOf(shape, key) as SchemaObject).default === undefined);
  const without = (key: string): JsonObject =>
    Object.fromEntries(Object.entries(good).filter(([name]) => name !== key));
  const faults = needed.map((key): Fault => ({ kind: "missing-key", key, values: [without(key)] }));
  if ((shape.additionalProperties ?? shape.unevaluatedProperties) !== false) return faults;
  return [...faults, { kind: "unknown-key", key: UNKNOWN_KEY, values: [{ ...good, [UNKNOWN_KEY]: true }] }];
}

/** Where a value may hold any key. The SDK drops a `__proto__` at the root, so there it goes one level down. */
function prototypeFaults(shape: SchemaObject, good: Json, isRoot: boolean): Fault[] {
  const type = typeOfShape(shape);
  const rest = shape.additionalProperties ?? shape.unevaluatedProperties;
  const isOpen = type === "object" ? rest !== false : type === undefined && shape["x-safe-keys"] === true;
  if (!isOpen) return [];
  const base = isJsonObject(good) ? good : {};
  const proto = JSON.parse('{ "__proto__": { "polluted": true } }') as JsonObject;
  return [
    { kind: "prototype-key", key: "__proto__", values: [{ ...base, ...(isRoot ? { nested: proto } : proto) }] },
    {
      kind: "prototype-key",
      key: "constructor",
      values: [{ ...base, constructor: { prototype: { polluted: true } } }],
    },
  ];
}
