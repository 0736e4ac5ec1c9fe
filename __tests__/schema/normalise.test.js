import { describe, expect, test } from "vitest";
import { SchemaLimitError } from "../../src/schema/limits.js";
import { normaliseSchema } from "../../src/schema/normalise.js";
import { fromPropertyMap } from "../../src/schema/property-map.js";
import { resolveRef } from "../../src/schema/refs.js";
import { object } from "./support/compile.js";

const problemsOf = (raw) =>
  normaliseSchema(raw).problems.map(({ kind, pointer, keyword }) => `${kind} /${pointer.join("/")} ${keyword}`);

test("repairs dialects without a report, and leaves the input alone", () => {
  const raw = {
    type: "OBJECT",
    properties: { a: { type: "STRING", nullable: true, required: true, example: "x", maxLength: "5", enum: null } },
  };
  const before = structuredClone(raw);
  expect(normaliseSchema(raw)).toEqual({
    schema: object({ a: { type: ["string", "null"], examples: ["x"], maxLength: 5 } }, { required: ["a"] }),
    problems: [],
  });
  expect(raw).toEqual(before);
});

test("a user cannot write the extension keywords", () => {
  expect(normaliseSchema({ "x-patterns": [{ name: "a; b" }], "x-digits-to-number": true }).schema).toEqual({});
});

test.each([
  [
    object({ a: { minLength: -1, type: "strng" } }),
    ["malformed /properties/a minLength", "malformed /properties/a type"],
  ],
  [object({ required: ["a"] }), ["malformed /properties/required schema"]],
  [object({ a: { optional: true } }, { required: ["a"] }), ["malformed / required"]],
  [{ prefixItems: [true], items: [true] }, ["malformed / items"]],
  [{ pattern: "(" }, ["malformed / pattern"]],
  [{ pattern: "\\Aabc\\z" }, ["malformed / pattern"]],
  [{ pattern: "^[[:alpha:]]+$" }, ["malformed / pattern"]],
  [{ $ref: "#/$defs/gone" }, ["unsupported / $ref"]],
  [
    { not: { $ref: "#/$defs/a" }, $defs: { a: { $ref: "other.json" } } },
    ["unsupported /$defs/a $ref", "unsupported / not"],
  ],
  [
    { allOf: [{ $recursiveRef: "#" }], unevaluatedProperties: false },
    ["unsupported /allOf/0 $recursiveRef", "unsupported / unevaluatedProperties"],
  ],
  [
    { $schema: "http://json-schema.org/draft-07/schema#", items: { $ref: "#", maxItems: 1 } },
    ["malformed /items maxItems"],
  ],
])("reports what is not enforced in %j", (raw, expected) => {
  expect(problemsOf(raw)).toEqual(expected);
});

test("a reference to an awkward name can be followed", () => {
  const { schema } = normaliseSchema({ $ref: "#/$defs/a~1b%25~0", $defs: { "a/b%~": { type: "null" } } });
  expect(resolveRef(schema, schema.$ref)).toEqual({ type: "null" });
});

describe("slow patterns", () => {
  test.each([
    "^(a+)+$",
    "^(\\w+\\s?)*$",
    "^(a|aa)+$",
    "^(a|a)*$",
    "^(.*,)*x$",
    "^([a-z0-9]+-?)+$",
    "^(\\d{1,3})+$",
    "^(/.+)+$",
  ])("%s is", (pattern) => {
    expect(problemsOf({ pattern })).toEqual(["slow-pattern / pattern"]);
  });

  test.each([
    "^[a-z0-9]+(-[a-z0-9]+)*$",
    "^(\\d{1,3}\\.){3}\\d{1,3}$",
    "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$",
    "^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)+[a-z]{2,}$",
    '^"(?:[^"\\\\]|\\\\.)*"$',
    "^(/[^/]+)+$",
    "^\\d+(,\\s*\\d+)*$",
    "^(ab|ac)+$",
    "^(\\p{L}+ )*\\p{L}+$",
  ])("%s is not", (pattern) => {
    expect(problemsOf({ pattern })).toEqual([]);
  });
});

const repeat = (count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, make(index)]));
const chain = (link) => ({
  $ref: "#/$defs/n0",
  $defs: repeat(5000, (index) => link({ $ref: `#/$defs/n${index + 1}` })),
});

test.each([
  ["nesting", JSON.parse(`${'{"items":'.repeat(100_000)}true${"}".repeat(100_000)}`), /nested more than 64/],
  ["a nested value", { const: JSON.parse("[".repeat(100_000) + "]".repeat(100_000)) }, /value .* nested/],
  ["size", object(repeat(20_000, () => ({}))), /more than 20000 subschemas/],
  ["a cycle", { $ref: "#/$defs/a", $defs: { a: { anyOf: [{ $ref: "#" }] } } }, /never bottoms out/],
  ["a chain of references", chain((ref) => ref), /levels deep/],
  ["a chain of items", chain((ref) => ({ items: ref })), /levels deep/],
])("refuses %s past the limits", (_name, raw, message) => {
  expect(() => normaliseSchema(raw)).toThrow(SchemaLimitError);
  expect(() => normaliseSchema(raw)).toThrow(message);
});

test("a property of a bare map is required unless it says otherwise", () => {
  const map = { a: {}, b: { default: null }, c: { optional: true }, d: { required: false } };
  expect(fromPropertyMap(map)).toEqual(object(map, { required: ["a"] }));
});
