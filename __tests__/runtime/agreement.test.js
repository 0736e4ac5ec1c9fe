import fc from "fast-check";
import { expect, test } from "vitest";
import { harden } from "../../src/schema/harden/harden.js";
import { normaliseSchema } from "../../src/schema/normalise.js";
import { run, write } from "../generated/support.js";
import { judge, object, string } from "./support.js";

const RUNS = Number(process.env.GUARD_SCHEMAS ?? 150);
const SEED = Number(process.env.GUARD_SEED ?? 1);
const KEYS = ["title", "count", "note_id", "tagIds", "uuid", "channel_id", "type", "constructor"];
const DESCRIPTIONS = ["ID or name", "The numeric ID", "e.g. 'a#1'", "Comma-separated", "Accepts additional fields"];
const STRINGS = ["", "a", "b", "12", "a b", "../a", "a;b", "a#1", "a\n", "group/project", "2025-03-01", "true", "[]"];
const JUNK = [null, true, 0, 3, -1, 2.5, [], {}, ["a", "a"], { stray: 1 }, JSON.parse('{"__proto__":1}'), ...STRINGS];

/** Pairs of a schema and an arbitrary for values that are mostly good, and now and then wrong at any depth. */
const pair = (schema, good) => ({
  schema,
  values: fc.oneof({ arbitrary: good, weight: 12 }, fc.constantFrom(...JUNK)),
});
const text = fc.oneof({ arbitrary: fc.constantFrom("a", "12"), weight: 2 }, fc.constantFrom(...STRINGS));
const leaf = fc.constantFrom(
  ...[
    string,
    string,
    { ...string, minLength: 1, maxLength: 3 },
    { ...string, pattern: "^[a1]" },
    { ...string, enum: ["a", "b", "12"] },
    { type: ["string", "null"] },
    { ...string, format: "date" },
    { ...string, default: "a b" },
    { anyOf: [string, { type: "number" }] },
  ].map((schema) => pair(schema, text)),
  ...[{ type: "number" }, { type: "integer", minimum: 0, maximum: 2 }].map((schema) => pair(schema, fc.nat(3))),
  pair({ type: "boolean" }, fc.boolean()),
  ...[{}, { type: "object" }].map((schema) =>
    pair(schema, fc.constantFrom({ any: 1 }, { a: { constructor: { prototype: 1 } } })),
  ),
);

function objectOf(fields, requiredCount, rest) {
  const required = fields.slice(0, requiredCount).map(([key]) => key);
  const schema = object(Object.fromEntries(fields.map(([key, child]) => [key, child.schema])), { required, ...rest });
  const own = fc.record(Object.fromEntries(fields.map(([key, child]) => [key, child.values])), {
    requiredKeys: required,
  });
  const stray = fc.oneof({ arbitrary: fc.constant({}), weight: 10 }, fc.constantFrom({ stray: 1 }, { title: "a" }));
  return pair(
    schema,
    fc.tuple(stray, own).map((parts) => Object.assign({}, ...parts)),
  );
}

const { record } = fc.letrec((tie) => ({
  fields: fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), tie("described")), {
    selector: ([key]) => key,
    maxLength: 3,
  }),
  record: fc
    .tuple(
      tie("fields"),
      fc.nat(2),
      fc.constantFrom({}, {}, {}, { additionalProperties: false }, { additionalProperties: true }),
    )
    .map((parts) => objectOf(...parts)),
  list: fc
    .tuple(tie("any"), fc.constantFrom({}, { uniqueItems: true }, { minItems: 1 }))
    .map(([item, rest]) =>
      pair({ type: "array", items: item.schema, ...rest }, fc.array(item.values, { maxLength: 2 })),
    ),
  map: tie("any").map((item) =>
    pair({ type: "object", additionalProperties: item.schema }, fc.record({ a_id: item.values })),
  ),
  tagged: fc.tuple(tie("fields"), tie("fields"), fc.constantFrom("anyOf", "oneOf")).map(([first, second, keyword]) => {
    const branches = [first, second].map((fields, tag) =>
      objectOf([["kind", pair({ const: tag }, fc.constant(tag))], ...fields], 1),
    );
    return pair({ [keyword]: branches.map(({ schema }) => schema) }, fc.oneof(...branches.map(({ values }) => values)));
  }),
  joined: tie("fields").map((fields) => {
    const parts = fields.map((field) => objectOf([field], 0).schema);
    return parts.length > 0 ? { schema: { allOf: parts }, values: objectOf(fields, 0).values } : objectOf([], 0);
  }),
  nullable: tie("record").map(({ schema, values }) => ({ schema: { anyOf: [schema, { type: "null" }] }, values })),
  any: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: leaf, weight: 6 },
    ...["record", "list", "map", "tagged", "joined", "nullable"].map(tie),
  ),
  described: fc
    .tuple(tie("any"), fc.option(fc.constantFrom(...DESCRIPTIONS), { freq: 2 }))
    .map(([{ schema, values }, description]) => ({
      schema: description ? { ...schema, description } : schema,
      values,
    })),
}));

async function generated(schema, clients) {
  const entries = [{ key: "act", schema: harden(normaliseSchema(schema).schema, {}).schema }];
  const { parseToolInput } = run((await write({}, { entries, clients, format: async (code) => code })).text);
  return (args) => parseToolInput("act", JSON.parse(JSON.stringify(args)));
}

test.each([{}, { nullAsAbsent: true, ignoreKeys: ["stray"] }])(
  "with the switches %j, the guard and the generated Zod give the same verdict and the same arguments",
  { timeout: 900_000 },
  async (clients) => {
    const verdicts = { true: 0, false: 0 };
    for (const [index, { schema, values }] of fc.sample(record, { seed: SEED, numRuns: RUNS }).entries()) {
      // The generated Zod's switches do not reach into a oneOf.
      if (clients.nullAsAbsent && JSON.stringify(schema).includes("oneOf")) continue;
      const parse = await generated(schema, clients);
      for (const args of JSON.parse(JSON.stringify(fc.sample(values, { seed: SEED + index, numRuns: 30 })))) {
        if (args === null) continue;
        const { success, data, message } = parse(args);
        const verdict = judge(schema, args, { clients });
        expect(verdict.args, JSON.stringify({ schema, args, message, verdict })).toEqual(data);
        verdicts[success]++;
      }
    }
    expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(RUNS * 4);
  },
);

// The page on the connection guard has a row for each of these.
test.each([
  ["a URI with a space", { ...string, format: "uri" }, "https://example.com/a b", true],
  ["a time with no zone", { ...string, format: "time" }, "09:30:00", true],
  ["a format that the validator does not know", { ...string, format: "byte" }, "!", true],
  ["an offset with no colon", { ...string, format: "date-time" }, "2025-03-01T10:00:00+0200", false],
  ["a bound that is a string", { type: "number", maximum: "1" }, 2, true],
  ["required as a flag", object({ a: { ...string, required: true } }), {}, true],
  ["an anchor", object({ a: { $anchor: "a", ...string }, b: { $ref: "#a" } }), { b: 1 }, true],
  [
    "an ID beside a branch with a form",
    object({ id: { anyOf: [{ ...string, format: "uuid" }, string] } }),
    { id: "../a" },
    true,
  ],
  [
    "a bad ID that another branch does not declare",
    { anyOf: [object({ id: string }), object({ a: string })] },
    { id: "../a" },
    false,
  ],
])("they differ on %s", async (_, field, value, guardAccepts) => {
  const schema = object({ field });
  expect("args" in judge(schema, { field: value }, { log() {} })).toBe(guardAccepts);
  expect((await generated(schema))({ field: value }).success).toBe(!guardAccepts);
});
