import { isJsonObject } from "../json.js";
import { LIMITS, SchemaLimitError } from "../limits.js";
import { compilePattern } from "../patterns.js";
import { EXTENSIONS, type Json, type JsonObject, type Pointer, type Schema, type SchemaObject } from "../types.js";
import { canBacktrackBadly } from "./backtracking.js";
import { repairDialects, toNumber, typeNamed } from "./dialects.js";
import { type Place, quote, type Reading, reportDropped } from "./reading.js";
import { registerAnchors, registerId } from "./uris.js";

interface Keyword {
  name: string;
  place: Place;
  reading: Reading;
  /** Reads the subschema at these keys below the keyword. */
  subschema(value: Json, ...keys: string[]): Schema;
  drop(reason: string): undefined;
}

/** Gives a keyword's well-formed value, or undefined to leave it out. */
type Reader = (value: Json, keyword: Keyword) => unknown;

const readText: Reader = (value) => (typeof value === "string" ? value : undefined);
const readValue: Reader = (value, { reading }) => checkSize(value, reading);
const readSchema: Reader = (value, { subschema }) => subschema(value);
const readNumber: Reader = (value, { drop }) => toNumber(value) ?? drop("it is not a number");

const readCount: Reader = (value, { drop }) => {
  const count = toNumber(value) ?? -1;
  return Number.isInteger(count) && count >= 0 ? count : drop("it is not a count");
};

const readList: Reader = (value, { subschema, drop }) =>
  Array.isArray(value) && value.length > 0
    ? value.map((item, index) => subschema(item, String(index)))
    : drop("it is not a list of schemas");

const readNames: Reader = (value, { drop }) =>
  Array.isArray(value) && value.every((name) => typeof name === "string")
    ? [...new Set(value)]
    : drop("it is not a list of names");

const mapOf =
  (read: (value: Json, key: string, keyword: Keyword) => unknown): Reader =>
  (map, keyword) => {
    if (!isJsonObject(map)) return keyword.drop("it is not an object");
    const entries = Object.entries(map).map(([key, value]) => [key, read(value, key, keyword)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  };

const readType: Reader = (value, { drop }) => {
  const only = typeof value === "string" ? typeNamed(value) : undefined;
  if (only && only !== "any") return only;
  const names = typeof value === "string" ? value.split("|") : Array.isArray(value) ? value : [];
  const types = [...new Set(names.map(typeNamed))];
  if (types.includes("any")) return undefined;
  if (types.length > 0 && !types.includes(undefined)) return types.length === 1 ? types[0] : types;
  return drop(typeof value === "string" ? `${quote(value)} is not a type` : "it is not a type or a list of types");
};

const readPattern: Reader = (value, { name, place, reading, drop }) => {
  if (typeof value !== "string") return drop("it is not a string");
  const regex = compilePattern(value);
  if (!regex) return drop(`${quote(value)} is not a JavaScript regular expression`);
  if (canBacktrackBadly(regex)) {
    const reason = `${quote(value)} can take exponential time on a string that nearly matches`;
    reading.problems.push({ kind: "slow-pattern", pointer: place.pointer, keyword: name, reason });
  }
  return value;
};

const readReference: Reader = (ref, { name, place, reading, drop }) => {
  if (typeof ref !== "string") return drop("it is not a string");
  reading.references.push({ place, keyword: name === "$ref" ? name : "$dynamicRef", ref });
  return undefined;
};

const READERS = new Map(
  (
    [
      ["title description format", readText],
      ["default const", readValue],
      ["examples", (value, keyword) => readValue(Array.isArray(value) ? value : [value], keyword)],
      [
        "enum",
        (value, keyword) => (Array.isArray(value) ? readValue(value, keyword) : keyword.drop("it is not a list")),
      ],
      ["type", readType],
      ["$ref $dynamicRef", readReference],
      ["minimum maximum", readNumber],
      ["exclusiveMinimum exclusiveMaximum", unlessFlag(readNumber)],
      [
        "multipleOf",
        (value, { drop }) => ((toNumber(value) ?? 0) > 0 ? toNumber(value) : drop("it is not above zero")),
      ],
      ["minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties", readCount],
      ["pattern", readPattern],
      ["uniqueItems", (value, { drop }) => (typeof value === "boolean" ? value : drop("it is not true or false"))],
      ["required", unlessFlag(readNames)],
      ["items", (value, keyword) => (Array.isArray(value) ? readList : readSchema)(value, keyword)],
      ["prefixItems allOf anyOf oneOf", readList],
      ["additionalItems unevaluatedItems contains not if then else", readSchema],
      ["additionalProperties unevaluatedProperties propertyNames", readSchema],
      ["properties $defs definitions dependentSchemas", mapOf((value, key, { subschema }) => subschema(value, key))],
      [
        "patternProperties",
        mapOf((value, key, it) => (readPattern(key, it) === undefined ? undefined : it.subschema(value, key))),
      ],
      ["dependentRequired", mapOf((value, _key, keyword) => readNames(value, keyword))],
      [
        "dependencies",
        mapOf((value, key, it) => (Array.isArray(value) ? readNames(value, it) : it.subschema(value, key))),
      ],
      [
        "$recursiveRef extends disallow divisibleBy formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum",
        (_value, { name, place, reading }) => reportDropped(reading, place, name, "it is not supported", "unsupported"),
      ],
    ] satisfies [string, Reader][]
  ).flatMap(([names, reader]) => names.split(" ").map((name): [string, Reader] => [name, reader])),
);

const KEPT_BESIDE_REF = new Set(["$ref", "$defs", "definitions", "title", "description", "default", "examples"]);

/** The well-formed copy of a node. Keywords that JSON Schema does not know are left out, unless they start with `x-`. */
export function readNode(raw: Json, pointer: Pointer, base: string, reading: Reading, depth = 0): Schema {
  if (typeof raw === "boolean") return raw;
  if (depth > LIMITS.depth) throw new SchemaLimitError(`The schema is nested more than ${LIMITS.depth} levels deep`);
  if (reading.places.size >= LIMITS.subschemas) {
    throw new SchemaLimitError(`The schema has more than ${LIMITS.subschemas} subschemas`);
  }
  const node: SchemaObject = {};
  const place: Place = { node, pointer, base };
  reading.places.set(node, place);

  if (isJsonObject(raw)) readKeywords(raw, place, reading, depth);
  else if (typeof raw === "string" && typeNamed(raw)) readKeywords({ type: raw }, place, reading, depth);
  else reportDropped(reading, place, "schema", "it is not an object, true or false");
  return node;
}

function readKeywords(raw: JsonObject, place: Place, reading: Reading, depth: number): void {
  const isBareRef = reading.draft === "draft7" && typeof raw.$ref === "string";
  if (!isBareRef) registerId(raw, place, reading);
  registerAnchors(raw, place, reading);

  for (const name of Object.keys(raw)) {
    const value = raw[name];
    const read = READERS.get(name);
    // Generators that serialise a struct write null for each keyword that is not set.
    if (!read || value === undefined || (value === null && read !== readValue)) continue;
    if (isBareRef && !KEPT_BESIDE_REF.has(name)) {
      reading.problems.push({
        kind: "malformed",
        pointer: place.pointer,
        keyword: name,
        reason: "draft 7 ignores it beside $ref",
      });
      continue;
    }
    const result = read(value, {
      name,
      place,
      reading,
      subschema: (item, ...keys) => readNode(item, [...place.pointer, name, ...keys], place.base, reading, depth + 1),
      drop: (reason) => void reportDropped(reading, place, name, reason),
    });
    if (result !== undefined) (place.node as Record<string, unknown>)[name] = result;
  }
  const extensions = Object.entries(raw).filter(([name]) => name.startsWith("x-") && !EXTENSIONS.has(name));
  if (extensions.length > 0)
    place.node["x-annotations"] = checkSize(Object.fromEntries(extensions), reading) as JsonObject;
  if (raw.example !== undefined)
    place.node.examples = [...(place.node.examples ?? []), checkSize(raw.example, reading)];
  repairDialects(isBareRef ? { $ref: "", nullable: raw.nullable ?? false } : raw, place, reading);
  if (reading.weakened.has(place.node)) openUndeclared(raw, place.node);
}

/** What a dropped keyword declared must not now count as undeclared. */
function openUndeclared(raw: JsonObject, node: SchemaObject): void {
  const count = (map: unknown): number => Object.keys(map ?? {}).length;
  if (count(raw.properties) > count(node.properties) || count(raw.patternProperties) > count(node.patternProperties)) {
    node.additionalProperties = true;
  }
  if (count(raw.prefixItems) > count(node.prefixItems)) delete node.items;
}

/** True or false in place of the usual value is an older dialect, which `repairDialects` reads. */
function unlessFlag(read: Reader): Reader {
  return (value, keyword) => (typeof value === "boolean" ? undefined : read(value, keyword));
}

function checkSize(value: Json, reading: Reading, depth = 0): Json {
  if (depth > LIMITS.depth) {
    throw new SchemaLimitError(`A value in the schema is nested more than ${LIMITS.depth} levels deep`);
  }
  if (++reading.valueCount > LIMITS.values)
    throw new SchemaLimitError(`The schema has more than ${LIMITS.values} values`);
  if (typeof value === "object" && value !== null)
    for (const item of Object.values(value)) checkSize(item, reading, depth + 1);
  return value;
}
