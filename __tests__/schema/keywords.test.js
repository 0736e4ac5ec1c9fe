import { describe, expect, test } from "vitest";
import { compile, compileNormalised, object, refusalOf, ZODS } from "./support/compile.js";

const string = { type: "string" };
const number = { type: "number" };
const json = JSON.parse;
const tagged = (kind, more) =>
  object({ kind: { const: kind }, ...more }, { required: ["kind"], additionalProperties: false });

/** Each is [schema, good values, bad values]. */
const CASES = {
  "a $ref": [
    object({ age: { $ref: "#/$defs/age" } }, { $defs: { age: { type: "integer" } } }),
    [{ age: 3 }],
    [{ age: "3" }],
  ],
  "a recursive $ref": [
    object({ next: { $ref: "#" }, n: number }),
    [{ next: { next: { n: 1 } } }],
    [{ next: { next: { n: "1" } } }],
  ],
  "a $ref into components": [{ $ref: "#/components/schemas/a", components: { schemas: { a: string } } }, ["x"], [1]],
  "a $ref by anchor and by $id": [
    {
      $id: "urn:example:a",
      prefixItems: [{ $ref: "#n" }, { $ref: "urn:example:s" }],
      $defs: { n: { $anchor: "n", ...number }, s: { $id: "urn:example:s", ...string } },
    },
    [[1, "a"]],
    [["a"], [1, 1]],
  ],
  "constraints without a type": [
    { minimum: 2, minLength: 2, required: ["a"] },
    [2, "ab", { a: 1 }, null, []],
    [1, "a", {}],
  ],
  "a required key that is not declared": [object({ a: string }, { required: ["b"] }), [{ b: null }], [{ a: "x" }]],
  "a required key that takes anything": [object({ a: {} }, { required: ["a"] }), [{ a: null }], [{}]],
  "a default": [object({ a: { ...string, default: "x" }, b: { ...number, default: "10" } }), [{}], [{ b: "10" }]],
  "a required key with a default": [
    object({ a: { ...string, default: "x" } }, { required: ["a"] }),
    [{ a: "y" }],
    [{}],
  ],
  "unknown keys of an open object": [object({ a: object({ b: string }) }), [{ a: { c: 1 }, d: [2] }], [{ a: [] }]],
  "additional properties that nothing can pass": [
    object({ a: string }, { additionalProperties: { ...string, const: 1 } }),
    [{}],
    [{ b: 1 }],
  ],
  "typed additional properties": [
    { type: "object", additionalProperties: number },
    [{ x: 1, constructor: 2 }],
    [{ x: "1" }],
  ],
  "keys named like inherited members": [
    object({ constructor: string, toString: number, valueOf: {} }, { required: ["valueOf"] }),
    [{ valueOf: 1 }],
    [{}, { valueOf: 1, toString: "x" }],
  ],
  "a declared __proto__": [
    json('{"type":"object","properties":{"__proto__":{"type":"number"}}}'),
    [{}],
    [json('{"__proto__":"x"}')],
  ],
  "a Unicode pattern": [{ ...string, pattern: "^\\p{L}+$" }, ["Zoë"], ["R2", "p{L}"]],
  "a pattern that the u flag forbids": [{ ...string, pattern: "^\\d+\\-[\\w-.]$" }, ["1-."], ["1_a"]],
  "a pattern that needs the u flag and has a needless escape": [{ ...string, pattern: "^\\p{L}\\-$" }, ["é-"], ["1-"]],
  "length in code points": [{ ...string, minLength: 2, maxLength: 2 }, ["😀😀", "ab"], ["😀", "abc", "😀😀a"]],
  "an empty range of lengths": [{ minLength: 1, maxLength: 0 }, [1], ["", "a"]],
  "large integers": [{ type: "integer" }, [2 ** 53, 1e300], [1.5]],
  "a decimal multipleOf": [{ ...number, multipleOf: 0.01 }, [19.99, 0.07, 1e21], [0.005, 1.0000001]],
  "an enum of any values": [
    { enum: [1, "1", null, [1], { a: 1, b: 2 }] },
    [1, null, [1], { b: 2, a: 1 }],
    [true, [], { a: 1 }],
  ],
  "an enum beside other keywords": [{ enum: ["a", "bb", 1], type: "string", minLength: 2 }, ["bb"], ["a", 1]],
  "unique objects": [
    { type: "array", uniqueItems: true },
    [[1, "1", [1], [[1]], {}, []]],
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
  "a tuple that may end early": [
    { type: "array", items: [string, number], additionalItems: false },
    [[], ["a"]],
    [[1], ["a", 1, 1]],
  ],
  "a full tuple": [{ type: "array", prefixItems: [string], items: number, minItems: 1 }, [["a", 1]], [[], ["a", "b"]]],
  contains: [{ type: "array", contains: number, maxContains: 1 }, [["a", 1]], [[], [1, 2]]],
  "oneOf with overlap": [{ oneOf: [{ type: "integer" }, { ...number, minimum: 2 }] }, [1, 2.5], [3, 1.5]],
  "a required oneOf": [
    object({ a: { oneOf: [{ type: "integer" }, { ...number, minimum: 2 }] } }, { required: ["a"] }),
    [{ a: 1 }],
    [{}],
  ],
  "a discriminated oneOf": [
    { oneOf: [tagged("a", { n: number }), tagged("b")] },
    [{ kind: "a", n: 1 }],
    [{ kind: "b", n: 1 }, {}],
  ],
  "allOf of closed objects": [
    { allOf: [object({ a: string }, { additionalProperties: false }), object({ b: string })] },
    [{ a: "x" }],
    [{ b: "x" }],
  ],
  unevaluatedProperties: [
    {
      allOf: [object({ a: string })],
      anyOf: [object({ b: string }), object({ c: string })],
      unevaluatedProperties: false,
    },
    [{ a: "x", b: "x", c: "x" }],
    [{ d: 1 }, { b: 1, c: "x" }],
  ],
  unevaluatedItems: [
    { allOf: [{ prefixItems: [string] }], contains: number, unevaluatedItems: false },
    [["a", 1, 2]],
    [["a", 1, "b"]],
  ],
  "nullable, also beside a $ref": [
    object(
      { a: { ...string, enum: ["x"], nullable: true }, b: { $ref: "#/$defs/s", nullable: true } },
      { $defs: { s: string } },
    ),
    [{ a: null, b: null }],
    [{ a: "y" }, { b: 1 }],
  ],
  "required and optional on a property": [
    object({ a: { ...string, required: true }, b: { ...string, optional: true } }),
    [{ a: "" }],
    [{ b: "" }],
  ],
  "draft 4's exclusive bounds": [
    { ...number, minimum: 1, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false },
    [2],
    [1],
  ],
  "Gemini's types and bounds": [
    { type: "ARRAY", minItems: "1", items: { type: "INTEGER", enum: ["1", "2"] } },
    [[1]],
    [[], [3], ["1"]],
  ],
  "informal type names": [
    object({ a: { type: "int" }, b: { type: "any" }, c: "string" }),
    [{ a: 1, b: [], c: "" }],
    [{ a: 1.5 }, { c: 1 }],
  ],
  "an enum that was meant for the items": [{ type: "array", enum: ["a"] }, [["a"]], ["a"]],
  "a dropped keyword under not": [{ ...string, not: { pattern: "(" } }, ["a"], [1]],
  "a remote $ref under oneOf": [{ oneOf: [{ ...string, $ref: "other.json" }, string] }, ["a"], [1]],
  "a dropped pattern of a closed object": [
    object({}, { patternProperties: { "(?i)a": true }, additionalProperties: false }),
    [{ A: 1 }],
    [1],
  ],
};

describe.each(ZODS)("Zod $version", (target) => {
  test.each(Object.keys(CASES))("%s", (name) => {
    const [raw, good, bad] = CASES[name];
    const schema = compile(raw, target);
    for (const value of good) expect(schema.parse(structuredClone(value))).toEqual(value);
    for (const value of bad) expect(schema.safeParse(value).success, JSON.stringify(value)).toBe(false);
  });

  describe.each([false, true])("advertised: %s", (advertised) => {
    const build = (schema) => compileNormalised(schema, target, { advertised });

    test("a refusal across keys names them", () => {
      const contact = object({ phone: string, mail: string });
      const either = [{ required: ["phone"] }, { required: ["mail"] }];
      expect(refusalOf(build({ ...contact, oneOf: either }), {})).toContain("exactly one of: phone, mail");
      expect(refusalOf(build({ ...contact, anyOf: either }), {})).toContain("at least one of: phone, mail");
      expect(refusalOf(build({ ...contact, not: { required: ["phone"] } }), { phone: "" })).toContain("phone");
      expect(refusalOf(build({ ...contact, dependentRequired: { phone: ["mail"] } }), { phone: "" })).toBe(
        "mail: Required with phone",
      );
    });

    test("x-safe-keys names the key at any depth, and survives deep nesting", () => {
      const schema = build(object({ known: object({}), free: true }, { "x-safe-keys": true }));
      const bury = (text, depth) => json(`${'{"a":['.repeat(depth)}${text}${"]}".repeat(depth)}`);
      for (const key of ["known", "free", "other"]) {
        expect(refusalOf(schema, { [key]: json('{"__proto__":{}}') })).toMatch(new RegExp(`${key}.*__proto__`));
        expect(refusalOf(schema, { [key]: bury('{"constructor":{"prototype":1}}', 50_000) })).toContain(
          "constructor.prototype",
        );
        expect(refusalOf(schema, { [key]: bury('{"constructor":"x","prototype":1}', 50_000) })).toBeUndefined();
      }
    });

    test("a strict object refuses an own __proto__", () => {
      const schema = build(object({ a: object({}, { additionalProperties: false }) }));
      expect(refusalOf(schema, json('{"a":{"__proto__":{}}}'))).toContain("__proto__");
    });

    test("x-digits-to-number gives a value that passes again", () => {
      const page = { type: ["string", "integer"], pattern: "^\\d+$", minimum: 1, "x-digits-to-number": true };
      const schema = build(object({ page }));
      expect(schema.parse(schema.parse({ page: "12" }))).toEqual({ page: 12 });
      for (const bad of ["0", "1x", 1.5]) expect(refusalOf(schema, { page: bad })).toContain("page");
    });

    test("x-patterns add to the user's pattern", () => {
      const named = { name: "LOWER", source: "^[a-z]+$", flags: "", message: "must be lower case" };
      const schema = build(object({ id: { ...string, pattern: "^[aA]", "x-patterns": [named] } }));
      expect(refusalOf(schema, { id: "ab" })).toBeUndefined();
      expect(refusalOf(schema, { id: "Ab" })).toBe("id: must be lower case");
      expect(refusalOf(schema, { id: "b" })).toContain("id");
    });
  });

  test("checks stay short and standing under hostile values", () => {
    const deep = json(`${"[".repeat(100_000)}${"]".repeat(100_000)}`);
    const wide = Object.fromEntries(Array.from({ length: 100_000 }, (_, index) => [`k${index}`, 0]));
    expect(refusalOf(compile({ type: "array", uniqueItems: true }, target), [deep, deep])).toContain("duplicate");
    expect(refusalOf(compile({ const: [] }, target), deep)).toContain("Expected one of");
    const closed = object({}, { patternProperties: { "^x": true }, additionalProperties: false });
    expect(refusalOf(compile(closed, target), wide)).toBe("k0: Unrecognized key");
  });
});
