import { describe, expect, test } from "vitest";
import { judge, object, string } from "./support.js";

const number = { type: "number" };
const list = (items, rest) => ({ type: "array", items, ...rest });
const shape = (kind, key) => object({ kind: { const: kind }, [key]: number }, { required: ["kind", key] });
const NOTE = object({
  note_id: string,
  view: { enum: ["plain", "html"] },
  size: { anyOf: [string, number] },
  count: { type: "integer" },
  tags: list(object({ label: string, weight: number })),
  shape: { oneOf: [shape("circle", "radius"), shape("square", "side")] },
  extra: { type: "object" },
  totals: { type: "object", additionalProperties: number },
  set: list({}, { uniqueItems: true }),
  link: { type: "string", format: "url" },
  child: { $ref: "#" },
});
const nest = (key) => JSON.parse(`${`{"${key}":`.repeat(1e5)}{}${"}".repeat(1e5)}`);
const keys = (value) => Object.fromEntries(Array.from({ length: 1e5 }, (_, index) => [`k${index}`, value]));
const passes = (schema, args, options) => expect(judge(schema, args, options).args).toBe(args);
const refuses = (schema, args, expected, options) => expect(judge(schema, args, options).refusal).toMatch(expected);
const handler = (policy) => ({ tools: [{ name: "a*", ...policy }] });

describe("a refusal", () => {
  test.each([
    [{ note_id: "../a" }, "note_id: must be an ID: no spaces, quotes, ../ or ?#&<>()"],
    [{ view: "pdf" }, 'view: must be any of ["plain","html"]'],
    [{ tags: [{}, { lable: "" }] }, "tags.1.lable: unknown key (allowed: label, weight)"],
    [{ size: true }, 'size: expected "string", received boolean\n- size: expected "number", received boolean'],
    [{ shape: { kind: "square" } }, "shape.side: missing, but required"],
    [{ shape: { kind: "square", side: 1, radius: 1 } }, "shape.radius: unknown key (allowed: kind, side)"],
    [{ child: { totals: { "a/b~ c": "1" } } }, 'child.totals.a/b~ c: expected "number", received string'],
    [
      {
        set: [
          { a: 1, b: 2 },
          { b: 2, a: 1 },
        ],
      },
      "set: must not hold an item twice",
    ],
    [JSON.parse('{"extra":{"a":[{"__proto__":{}}]}}'), "extra.a.0.__proto__: this key is not allowed"],
    [{ extra: { constructor: { prototype: {} } } }, "extra.constructor.prototype: this key is not allowed"],
    [null, 'arguments: expected "object", received null'],
  ])("names the field of %j", (args, line) => {
    expect(judge(NOTE, args).refusal).toBe(`Invalid arguments for act:\n- ${line}`);
  });

  test.each([
    ["deep recursion", () => nest("child"), /nested/],
    [
      "deep free-form data",
      () => ({ extra: JSON.parse(`${'{"a":'.repeat(1e5)}{"__proto__":1}${"}".repeat(1e5)}`) }),
      /__proto__/,
    ],
    ["a huge ID", () => ({ note_id: "a".repeat(1e7) }), /note_id/],
    ["a huge enum value", () => ({ view: "a".repeat(1e7) }), /view/],
    ["a huge key", () => ({ ["k".repeat(1e7)]: 1 }), /k+…: unknown key/],
    ["many keys", () => keys(1), /k0: unknown key/],
    ["many bad items", () => ({ tags: Array(2e5).fill(1) }), /tags\.0/],
    ["many bad values", () => ({ totals: keys("a") }), /totals|too large/],
    ["one repeat in a huge set", () => ({ set: [...Array(2e5).keys(), 2e5 - 1] }), /set: must not/],
    ["a key that cannot be put in a URI", () => ({ totals: { "\ud800": "a" } }), /not valid Unicode/],
    ["a number too large for JSON", () => JSON.parse('{"count":1e999}'), /count: must be a finite/],
    ["a URL that makes a pattern backtrack", () => ({ link: `http://${"a".repeat(5000)}!`, view: 1 }), /view/],
  ])("is short for %s", (_, make, expected) => {
    for (const options of [{}, { clients: { coerce: true, nullAsAbsent: true }, ...handler({ validates: true }) }]) {
      const { refusal } = judge(NOTE, make(), options);
      expect(refusal).toMatch(expected);
      expect(refusal.length).toBeLessThan(600);
    }
  });
});

test.each([
  ["no arguments", undefined],
  ["free-form data", { extra: { constructor: "Ltd", toString: 1 } }],
  ["deep free-form data", { extra: nest("a") }],
  ["a real ID", { note_id: "group/project", child: { note_id: "12:345" } }],
])("%s: the call goes on as the very same object", (_, args) => passes(NOTE, args));

describe("schemas as servers list them", () => {
  test.each([
    ["nullable", { type: "string", enum: ["a"], nullable: true }, null, "b"],
    ["upper-case types", { type: "INTEGER" }, 1, "1"],
    ["a needless escape", { type: "string", pattern: "^a\\-\\_$" }, "a-_", "a"],
    ["an enum that is meant for the items", list(string, { enum: ["a"] }), ["a"], "a"],
    ["required as a flag", { type: "string", required: true }, "a", 1],
    [
      "a property that is named like a keyword",
      object({ id: number, $ref: number, type: number }),
      { id: 1, $ref: 1 },
      { id: "a" },
    ],
    ["Zod 3's optional object", { anyOf: [{ not: {} }, object({ a: number })] }, { a: 1 }, { b: 1 }],
    ["a reference to a sibling", { $ref: "#/properties/other" }, 1, "a"],
  ])("%s", (_, field, good, bad) => {
    const schema = object({ field, other: number });
    passes(schema, { field: good });
    refuses(schema, { field: bad }, /field/);
  });

  test("a keyword that cannot be used is logged once, and the rest is checked", () => {
    const lines = [];
    const options = { log: (line) => lines.push(JSON.parse(line)) };
    const schema = object({ a: { not: { pattern: "(?i)x" } }, b: { $ref: "other.json" }, c: number });
    passes(schema, { a: "y", b: { any: 1 } }, options);
    refuses(schema, { c: "1" }, /c: expected/, options);
    expect(lines).toEqual([{ toolstrict: "keywords-skipped", tool: "act", keywords: ["pattern", "$ref"] }]);
  });

  test("a schema that cannot be used is logged once, and the call goes on", () => {
    const lines = [];
    const circular = object({});
    circular.properties.self = circular;
    for (const args of [{ a: 1 }, { a: 2 }]) passes(circular, args, { log: (line) => lines.push(JSON.parse(line)) });
    expect(lines).toEqual([{ toolstrict: "schema-unusable", tool: "act" }]);
  });
});

describe.each([{}, { additionalProperties: false }])("options, for objects with %j", (closed) => {
  const owner = object({ user_id: string, page: number }, { required: ["user_id"], ...closed });
  const schema = object(
    { owner: { $ref: "#/$defs/owner" }, other: { $ref: "#/$defs/owner" }, file: string },
    { $defs: { owner }, ...closed },
  );
  const user = { user_id: "a" };

  test.each([
    ["open", { open: [{ tool: "act", property: "owner" }] }, { owner: { ...user, x: 1 } }, { x: 1 }],
    [
      "ids: false",
      { ids: [{ property: "owner.user_id", pattern: false }] },
      { owner: { user_id: "a b" } },
      { other: { user_id: "a b" } },
    ],
    ["ids: a pattern", { ids: [{ pattern: "^u \\d$" }] }, { owner: { user_id: "u 1" } }, { owner: user }],
    ["extraKeys", handler({ extraKeys: [["owner", "x"]] }), { owner: { ...user, x: 1 } }, { other: { ...user, x: 1 } }],
    [
      "aliases",
      handler({ aliases: [{ path: ["owner", "user_id"], alias: "userId" }] }),
      { owner: { userId: "a" } },
      { owner: { userId: "../a" } },
    ],
    [
      "extraTypes",
      handler({ extraTypes: [{ path: ["owner"], type: "string" }] }),
      { owner: '{"user_id":"a"}' },
      { other: "{}" },
    ],
    ["optional", handler({ optional: [["owner", "user_id"]] }), { owner: {} }, { other: {} }],
    ["without", handler({ without: ["loose-id"] }), { owner: { user_id: "a b" } }, { x: 1 }],
  ])("%s", (_, options, good, bad) => {
    refuses(schema, good, /owner/);
    passes(schema, good, options);
    refuses(schema, bad, /./, options);
  });

  test("filePaths", () => {
    passes(schema, { file: "../a" });
    refuses(schema, { file: "../a" }, /file: must be a path/, handler({ filePaths: [["file"]] }));
  });

  test("another tool's options do not apply", () => {
    refuses(schema, { x: 1 }, /x: unknown/, {
      open: [{ tool: "other" }],
      tools: [{ name: "other", extraKeys: [["x"]] }],
    });
  });
});

describe("client switches", () => {
  const fields = { title: string, count: number, view: { enum: ["a"] }, due: { type: ["string", "null"] } };
  const schema = object({ ...fields, rows: list(object(fields)), must: number }, { required: ["must"] });

  test.each([
    [{ ignoreKeys: ["x", "title"] }, { x: 1, title: "a" }, { title: "a" }, { rows: [{ x: 1 }] }],
    [{ nullAsAbsent: true }, { due: null, rows: [{ count: null }] }, { due: null, rows: [{}] }, { must: null }],
    [{ emptyAsAbsent: true }, { title: "", view: "", rows: [{ count: "" }] }, { title: "", rows: [{}] }, { must: "" }],
    [{ coerce: true }, { title: "1", rows: '[{"count":"2"}]' }, { title: "1", rows: [{ count: 2 }] }, { count: "007" }],
    [{ coerce: true }, { count: "1.5" }, { count: 1.5 }, { rows: '[{"__proto__":{}}]' }],
  ])("%j mends %j", (clients, sent, mended, bad) => {
    const args = { must: 1, ...sent };
    refuses(schema, args, /./);
    expect(judge(schema, args, { clients })).toEqual({ args: { must: 1, ...mended } });
    expect(args).toEqual({ must: 1, ...sent });
    refuses(schema, { must: 1, ...bad }, /./, { clients });
  });
});

test("a description that speaks of the fields beside its own does not open the object", () => {
  const withColumns = (description) =>
    object({ view: string, columns: list(object({ title: string }), { description }) });
  const args = { columns: [{ title: "a", view: "b" }] };
  refuses(withColumns("If the `view` field is set, the `columns` field must be too"), args, /columns.0.view: unknown/);
  passes(withColumns("Each may have a `view` field"), args);
  passes(withColumns("Each item of the `columns` field may have a `width` field"), args);
});
