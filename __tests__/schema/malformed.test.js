import fc from "fast-check";
import { expect, test } from "vitest";
import { harden } from "../../src/schema/harden/harden.js";
import { SchemaLimitError } from "../../src/schema/limits.js";
import { normaliseSchema } from "../../src/schema/normalise.js";
import { compileNormalised, ZODS } from "./support/compile.js";

const KEYS =
  `type enum const default example nullable optional required properties patternProperties additionalProperties
  propertyNames dependencies dependentRequired items prefixItems additionalItems contains maxContains uniqueItems minItems
  minLength maxLength pattern format minimum exclusiveMinimum multipleOf allOf anyOf oneOf not if else $ref $id $defs
  $dynamicRef unevaluatedProperties unevaluatedItems description __proto__ constructor`.split(/\s+/);
const TEXTS = [
  "object",
  "array",
  "STRING",
  "int",
  "email",
  "(",
  "a",
  "2",
  "#",
  "#/properties",
  "#/items",
  "#/not",
  "#/$defs/type",
  "#/enum/0",
  "#/%",
];

const { node } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false, -1, 0, 1.5, 2, ...TEXTS),
    tie("node"),
    tie("node"),
    fc.array(tie("value"), { maxLength: 2 }),
  ),
  node: fc.array(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { maxLength: 4 }).map(Object.fromEntries),
}));

test("any jumble of keywords gives Zod that runs, or a SchemaLimitError", { timeout: 900_000 }, () => {
  const property = fc.property(node, node, fc.constantFrom(...ZODS), fc.boolean(), (raw, value, target, advertised) => {
    let schema;
    try {
      ({ schema } = normaliseSchema(raw));
    } catch (error) {
      expect(error).toBeInstanceOf(SchemaLimitError);
      return;
    }
    for (const each of [schema, harden(schema, {}).schema]) {
      const zod = compileNormalised(each, target, { advertised });
      const first = zod.safeParse(value);
      if (first.success) expect(zod.parse(first.data)).toBeDefined();
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.SCHEMA_PAIRS ?? 1000) });
});
