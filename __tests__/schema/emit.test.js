import { describe, expect, test } from "vitest";
import { normaliseSchema } from "../../src/schema/normalise.js";
import { schemaToZod } from "../../src/generated/schema-to-zod.js";
import { emitZod } from "../../src/schema/zod/emit.js";
import { compile, object, OPTIONS, refusalOf, run, sourceOf, ZODS } from "./support/compile.js";

const string = { type: "string" };
const address = object({ street: string, city: string, zip: string }, { required: ["city"] });
const emit = (schemas, options) =>
  emitZod(
    Object.entries(schemas).map(([name, schema]) => ({ name, schema })),
    { ...OPTIONS, ...options },
  );
const { z } = ZODS[2];

test("an everyday schema is what a person would write", () => {
  const note = object(
    {
      id: { ...string, minLength: 1, description: "Which" },
      view: { enum: ["plain", "html"] },
      tags: { type: "array", items: string, maxItems: 3 },
    },
    { required: ["id"], additionalProperties: false },
  );
  expect(emit({ Note: note })).toMatchObject([
    {
      name: "Note",
      kind: "schema",
      hasShape: true,
      uses: [],
      code: 'const Note = z.object({ id: z.string().min(1), view: z.enum(["plain", "html"]).optional(), tags: z.array(z.string()).max(3).optional() }).strict();',
    },
  ]);
});

test("a discriminated oneOf is a discriminated union", () => {
  const branches = ["a", "b"].map((kind) => object({ kind: { const: kind } }, { required: ["kind"] }));
  expect(sourceOf(emit({ Root: { oneOf: branches } }))).toContain('z.discriminatedUnion("kind"');
});

test("what several roots share is declared once, before its uses, under a free name", () => {
  const id = { ...string, "x-patterns": [{ name: "ID", source: "^\\w+$", flags: "", message: "bad" }] };
  const roots = { A: object({ address, id }), B: object({ home: { ...address, description: "Home" }, id }) };
  expect(emit(roots).map(({ name, kind, uses }) => [name, kind, uses])).toEqual([
    ["ID", "helper", []],
    ["AddressSchema", "fragment", []],
    ["IdSchema", "fragment", ["ID"]],
    ["A", "schema", ["AddressSchema", "IdSchema"]],
    ["B", "schema", ["AddressSchema", "IdSchema"]],
  ]);
  const renamed = emit(roots, { taken: new Set(["ID", "AddressSchema"]) });
  expect(renamed.map(({ name }) => name)).toEqual(["ID2", "AddressSchema2", "IdSchema", "A", "B"]);
  expect(refusalOf(run(renamed, z, "B"), { id: "!" })).toBe("id: bad");
});

test("calls follow a renamed Zod and renamed helpers, and user text does not", () => {
  const schema = object({ a: { type: "array", uniqueItems: true, items: { enum: ["z.a", "$0", "noDuplicates"] } } });
  const [{ code }] = emit({ Root: schema }, { z: "zod", helperName: (name) => `${name}2` });
  expect(code).toContain('withChecks2(zod.array(zod.enum(["z.a", "$0", "noDuplicates"])), noDuplicates2)');
});

test("references that double at each step give code of linear size", () => {
  const step = (index) => ({ $ref: `#/$defs/${index}` });
  const $defs = Array.from({ length: 40 }, (_, index) => [
    index,
    index < 39 ? object({ a: step(index + 1), b: step(index + 1) }) : string,
  ]);
  for (const advertised of [false, true]) {
    const declarations = emit({ Root: { ...step(0), $defs: Object.fromEntries($defs) } }, { zod: 3, advertised });
    expect(sourceOf(declarations).length).toBeLessThan(10_000);
    expect(refusalOf(run(declarations, ZODS[1].z), { a: { b: 1 } })).toContain("a.b");
  }
});

test("a known version of Zod changes only what it must", () => {
  const schema = object({ a: { ...string, maxLength: 1 } }, { additionalProperties: false });
  const recent = emit({ Root: schema }, { zodVersion: "4.6.7" });
  expect(recent).toHaveLength(1);
  expect(run(recent, z).parse({ a: "😀" })).toEqual({ a: "😀" });
  const lax = run(emit({ Root: schema }, { zodVersion: "4.4.3" }), z);
  expect(refusalOf(lax, JSON.parse('{"__proto__":1}'))).toContain("The key __proto__ is not allowed");
});

describe.each(ZODS)("on Zod $version, user text stays text", (target) => {
  const texts = [
    '"); throw 1; ("',
    "`${fail()}`",
    "*/ fail() /*",
    "/; fail(); /",
    "a\nb\u2028\\",
    "\u00000\u0000",
    "$& $1 «x»",
    "class",
    "\ud800",
  ];

  test.each(texts)("%j", (text) => {
    const pattern = `^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
    const name = text.replaceAll("/", "~1");
    const raw = object(
      {
        [text]: { ...string, pattern, description: text, title: text, default: text },
        listed: { enum: [text, { [text]: 1 }] },
        tree: { $ref: `#/$defs/${name}` },
      },
      { dependentRequired: { listed: [text] }, $defs: { [text]: object({ [text]: { $ref: `#/$defs/${name}` } }) } },
    );
    expect(normaliseSchema(raw).problems).toEqual([]);
    for (const advertised of [false, true]) {
      const schema = compile(raw, target, { advertised });
      const good = { [text]: text, listed: { [text]: 1 }, tree: { [text]: {} } };
      expect(schema.parse(good)).toEqual(good);
      expect(schema.safeParse({ ...good, [text]: "other" }).success).toBe(false);
      if (advertised) expect(schema.shape[text].description).toBe(text);
    }
  });
});

describe("schemaToZod", () => {
  const load = ({ code }) => new Function("z", code.replace(/^import .*/, "").replace("export default", "return"))(z);
  const raw = object({ mail: { ...string, format: "email" }, other: { $ref: "other.json" } });

  test("hardens unless told not to, and lists what it cannot enforce", async () => {
    const [hardened, exact] = await Promise.all([schemaToZod(raw), schemaToZod(raw, { harden: false })]);
    for (const value of [{ extra: 1 }, { mail: "x" }]) {
      expect([load(hardened).safeParse(value).success, load(exact).safeParse(value).success]).toEqual([false, true]);
    }
    expect(exact.unsupported).toEqual(["$ref"]);
  });

  test("refuses a wrong option", async () => {
    await expect(schemaToZod(raw, { zod: "4" })).rejects.toThrow('The option zod must be 3 or 4, not "4"');
  });
});
