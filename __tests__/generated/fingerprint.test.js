import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fingerprint } from "../../src/generated/fingerprint.js";

const CLIENTS = { ignoreKeys: [], nullAsAbsent: false, coerce: false };

function sortKeys(_key, value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

test("a fingerprint is the digest of JSON with sorted keys, as stamps of format 1 have it", () => {
  const key = fc.oneof(
    fc.string(),
    fc.constantFrom("0", "2", "10", "01", "-1", "4294967294", "4294967295", "__proto__"),
  );
  const property = fc.property(fc.array(fc.tuple(key, fc.jsonValue({ maxDepth: 2 }))), (entries) => {
    const schema = { type: "object", const: Object.fromEntries(entries), pattern: undefined };
    const text = JSON.stringify([schema, [[], false, false]], sortKeys);
    const expected = createHash("sha256").update(text).digest("hex").slice(0, 8);
    expect(fingerprint({ description: "Left out", ...schema }, CLIENTS)).toBe(expected);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
