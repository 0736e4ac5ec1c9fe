import { describe, expect, test } from "vitest";
import { harden } from "../../../src/schema/harden/harden.js";
import { POLLUTED, hardened, object, string } from "./oracle.js";

const kind = (name, rest) => object({ kind: { const: name }, ...rest }, { required: ["kind"] });
const ref = (name) => ({ $ref: `#/$defs/${name}` });

// prettier-ignore
const CASES = [
  ["an empty root", { type: "object" }, {}, [{}], [{ a: 1 }]],
  ["a root that says it is open", object({}, { additionalProperties: true }), {}, [{ a: 1 }], [{ a: POLLUTED }]],
  ["a root that the config opens", object({ a: string }), { isOpen: (path) => path.length === 0 }, [{ b: 1 }], [{ a: 1 }, POLLUTED]],
  ["a free-form object", object({ a: object({}) }), {}, [{ a: { b: 1 } }], [{ a: { b: [POLLUTED] } }, { a: { constructor: { prototype: {} } } }]],
  ["untyped values and lists", object({ a: {}, b: { type: "array" }, c: true }), {}, [{ a: { x: 1 }, b: [{}], c: 1 }], [{ a: POLLUTED }, { b: [POLLUTED] }, { c: POLLUTED }]],
  ["a required key that is not a property", object({ a: string }, { required: ["b"] }), {}, [{ b: 1 }], [{ b: 1, c: 1 }, { b: POLLUTED }]],
  ["a flat object with a key for some of its kinds", object({ icon: object({ type: { enum: ["emoji", "url"] }, emoji: string }) }), {}, [{ icon: { type: "url", url: "a" } }], [{ icon: { type: "url", size: 1 } }, { icon: { url: POLLUTED } }]],
  ["allOf", { allOf: [object({ a: string }), ref("b")], $defs: { b: object({ b: string }) } }, {}, [{ a: "", b: "" }], [{ c: "" }]],
  ["a key described by two branches", { allOf: [object({ o: object({ a: string }) }), object({ o: object({ b: string }) })] }, {}, [{ o: { a: "", b: "" } }], [{ o: { c: "" } }]],
  ["overlapping anyOf", { anyOf: [object({ a: string }), object({ b: string })] }, {}, [{ a: "", b: "" }], [{ c: "" }, { b: POLLUTED }]],
  ["a tagged union", object({ u: { oneOf: [kind("x", { a: string }), kind("y", { b: string })] } }), {}, [{ u: { kind: "y", b: "" } }], [{ u: { kind: "x", c: "" } }]],
  ["a union with a free-form branch", object({ u: { anyOf: [object({ a: string }), { type: "object" }] } }), {}, [{ u: { z: 1 } }], [{ u: POLLUTED }]],
  ["conditionals", object({ a: string }, { if: { required: ["a"] }, else: object({ b: string }), dependentSchemas: { a: object({ c: string }) } }), {}, [{ b: "" }, { a: "", c: "" }], [{ d: "" }]],
  ["unevaluatedProperties", { anyOf: [object({ a: string }), object({ b: string })], unevaluatedProperties: false }, { extraKeys: [["x"]] }, [{ a: "", x: 1 }], [{ a: "", b: 1 }]],
  ["a reference that could not be followed", { allOf: [{ "x-unenforced": ["$ref"] }] }, {}, [{ a: 1 }], [POLLUTED]],
  ["not", object({ o: { type: "object" } }, { not: object({ o: object({ a: string }) }, { required: ["o"] }) }), {}, [{ o: { a: 1 } }], [{ o: { a: "", b: "" } }]],
  ["oneOf whose branches both match", { oneOf: [object({ id: string }), object({ id: { maxLength: 9 } })] }, {}, [{ id: 1 }], [{ id: "a b" }]],
  ["a definition used as a value and as a part", object({ a: ref("p"), b: { allOf: [ref("p"), object({ y: string })] } }, { $defs: { p: object({ x: string }) } }), {}, [{ b: { x: "", y: "" } }], [{ a: { y: "" } }]],
  ["a definition opened at one use", object({ a: ref("p"), b: ref("p") }, { $defs: { p: object({ x: string }) } }), { isOpen: (path) => path[0] === "b" }, [{ b: { y: 1 } }], [{ a: { y: 1 } }]],
  ["recursion", object({ next: { $ref: "#" }, n: string }), { extraKeys: [["next", "next", "z"]] }, [{ next: { next: { z: 1, next: {} } } }], [{ next: { z: 1 } }, { next: { next: { next: { z: 1 } } } }]],
  ["extra keys", object({ l: { type: "array", items: object({ a: string }) } }, { additionalProperties: false }), { extraKeys: [["x"], ["l", "0", "b"]] }, [{ x: 1, l: [{ b: 1 }] }], [{ y: 1 }, { x: POLLUTED }, { l: [{ x: 1 }] }]],
  ["aliases", object({ userId: string }, { required: ["userId"] }), { aliases: [{ path: ["userId"], alias: "user" }] }, [{ user: "a" }, { userId: "a" }], [{}, { user: 1 }, { user: "../a" }]],
  ["extra types", object({ o: object({ a: string }), n: { type: "integer" } }), { extraTypes: [{ path: ["o"], type: "string" }, { path: ["n"], type: "number" }] }, [{ o: "{}", n: 0.5 }], [{ o: 1 }, { o: { b: 1 } }]],
  ["file paths", object({ file: string }), { filePaths: [["file"]] }, [{ file: "C:\\My files\\a..b (1).txt" }, { file: "" }], [{ file: "a\\..\\b" }, { file: "%2E%2e%2fb" }, { file: ".." }, { file: "a\0" }, { file: "a".repeat(5000) }]],
  ["rules that are left out", object({ id: string }), { without: ["open-object", "loose-id"] }, [{ id: "a b", x: 1 }], [{ x: POLLUTED }]],
];

test.each(CASES)("%s", (_, schema, policy, good, bad) => {
  const before = structuredClone(schema);
  const accepts = hardened(schema, policy);
  expect(good.filter((value) => !accepts(value))).toEqual([]);
  expect(bad.filter((value) => accepts(value))).toEqual([]);
  expect(schema).toEqual(before);
});

test("an everyday schema gains nothing but strictness", () => {
  const inner = object({ b: { enum: ["x"] } });
  const { schema, advertise, closed } = harden(object({ a: { type: "array", items: inner } }), {});
  const strict = { additionalProperties: false };
  expect(schema).toEqual(object({ a: { type: "array", items: { ...inner, ...strict } } }, strict));
  expect(advertise).toEqual([["properties", "a", "items"], []]);
  expect(closed.map(({ path }) => path)).toEqual([["a", "*"], []]);
});

test("branches and objects with extra keys are not advertised", () => {
  const schema = object({ u: { oneOf: [kind("x"), kind("y")] }, o: object({ a: string }) });
  expect(harden(schema, { extraKeys: [["z"]] }).advertise).toEqual([["properties", "o"]]);
});

test("references that double at each level do not multiply", () => {
  const levels = Array.from({ length: 40 }, (_, n) => [`d${n}`, object({ a: ref(`d${n + 1}`), b: ref(`d${n + 1}`) })]);
  const { schema } = harden({ ...ref("d0"), $defs: { ...Object.fromEntries(levels), d40: object({ a: string }) } }, {});
  expect(Object.keys(schema.$defs)).toHaveLength(41);
});

describe("a nested object that hints at undeclared keys", () => {
  const leftOpen = (block) => harden(object({ block }), {}).leftOpen;

  test.each([
    object({ type: { enum: ["text", "quote"] }, text: object({}) }),
    object({ type: string }, { description: "The content is under the key named after the type" }),
    object({ a: string }, { description: 'Such as { "a": "x", "colour": "red" }' }),
    object({ a: string }, { description: "Takes a, plus any other fields of the API" }),
    object({ a: string }, { examples: [{ b: 1 }] }),
  ])("stays open: %j", (block) => {
    expect(leftOpen(block)).toMatchObject([{ path: ["block"] }]);
    expect(hardened(object({ block }))({ block: { more: 1 } })).toBe(true);
  });

  test.each([
    object({ type: { enum: ["cat", "dog"] }, name: string }),
    object({ a: string }, { description: "The `a` field is shown first. Takes no other keys." }),
  ])("is strict: %j", (block) => expect(leftOpen(block)).toEqual([]));
});

test("a description that names its own field and one beside it hints at no undeclared key", () => {
  const description = "If the `view` field is set, the `block` field must be too";
  const block = { type: "array", items: object({ a: string }), description };
  expect(harden(object({ view: string, block }), {}).leftOpen).toEqual([]);
  expect(harden(object({ block }), {}).leftOpen).toHaveLength(1);
});
