import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprint } from "../../../src/generated/fingerprint.js";
import { DEFAULT_CONFIG } from "../../../src/model/settings.js";
import { harden } from "../../../src/schema/harden/harden.js";
import { valueAt } from "../../../src/schema/refs.js";
import { POLLUTED, hasPrototypeKeys, validator } from "./oracle.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const key = fc.constantFrom("a", "b", "id");
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const json = (value) => JSON.parse(JSON.stringify(value));

function schemas(depth, refs) {
  const leaf = fc.constantFrom(
    { type: "string" },
    { type: "object" },
    { type: "array" },
    {},
    { const: "x" },
    { const: "y" },
    { required: ["a"] },
    ...refs,
  );
  if (depth === 0) return leaf;
  const child = schemas(depth - 1, refs);
  const branches = fc.array(child, { minLength: 1, maxLength: 2 });
  const plain = fc.record({
    type: fc.constant("object"),
    properties: fc.dictionary(key, child),
    required: fc.uniqueArray(key, { maxLength: 1 }),
  });
  const extra = fc.oneof(
    ...["allOf", "anyOf", "oneOf"].map((keyword) => fc.record({ [keyword]: branches })),
    fc.record({ not: child }),
    fc.record({ if: child, else: child }),
    fc.record({ additionalProperties: fc.oneof(fc.boolean(), child) }),
    fc.record({ patternProperties: fc.record({ "^b": child }) }),
    fc.record({ dependentSchemas: fc.record({ a: child }) }),
  );
  const both = fc.tuple(plain, extra).map(([first, second]) => ({ ...first, ...second }));
  return fc.oneof(leaf, plain, plain, extra, both, fc.record({ type: fc.constant("array"), items: child }));
}

const documents = fc
  .tuple(schemas(3, [{ $ref: "#/$defs/shared" }, { $ref: "#/$defs/tree" }]), schemas(2, []))
  .map(([root, shared]) =>
    json({
      ...root,
      $defs: { shared, tree: { type: "object", properties: { a: { $ref: "#/$defs/tree" }, id: { type: "string" } } } },
    }),
  );
const values = (depth) =>
  depth === 0
    ? fc.constantFrom("x", "y", "a b", 1, {}, POLLUTED)
    : fc.oneof(
        values(0),
        fc.dictionary(fc.constantFrom("a", "b", "id", "z"), values(depth - 1), { maxKeys: 2 }),
        fc.array(values(depth - 1), { maxLength: 1 }),
      );
const calls = fc.array(fc.dictionary(key, values(2), { maxKeys: 2 }).map(json), { minLength: 30, maxLength: 30 });
const paths = fc.array(fc.array(key, { minLength: 1, maxLength: 2 }), { maxLength: 2 });

test("advertising what is enforced changes nothing that is enforced", () => {
  const policies = some({
    extraKeys: paths,
    open: paths,
    aliases: paths.map((all) => all.map((path) => ({ path, alias: "z" }))),
  });
  const property = fc.property(documents, policies, (schema, policy) => {
    const first = harden(schema, policy);
    for (const pointer of first.advertise) valueAt(schema, pointer).additionalProperties = false;
    const second = harden(schema, policy);
    expect(second.advertise).toEqual([]);
    expect(fingerprint(second.schema, DEFAULT_CONFIG.clients)).toBe(fingerprint(first.schema, DEFAULT_CONFIG.clients));
  });
  fc.assert(property, { seed: 1, numRuns: RUNS * 3 });
});

test("hardening accepts nothing new, and no prototype key", () => {
  const property = fc.property(documents, calls, (schema, samples) => {
    const before = validator(schema);
    const after = validator(harden(schema, {}).schema);
    expect(samples.filter((value) => after(value) && (!before(value) || hasPrototypeKeys(value)))).toEqual([]);
  });
  fc.assert(property, { seed: 2, numRuns: RUNS });
});
