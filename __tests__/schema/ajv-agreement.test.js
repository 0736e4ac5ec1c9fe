import { isDeepStrictEqual } from "node:util";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonSchema, jsonValue } from "./support/arbitraries.js";
import { compile, ZODS } from "./support/compile.js";

const PAIRS = Number(process.env.SCHEMA_PAIRS ?? 3000);
const SEED = Number(process.env.SCHEMA_SEED ?? 1);
const VALUES_PER_SCHEMA = 10;
const ORACLES = { draft7: Ajv, "draft2020-12": Ajv2020 };

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** Ajv's own code throws on some patternProperties beside a failed oneOf. */
function verdictOf(oracle, value) {
  try {
    return oracle(value);
  } catch {
    return "crashed";
  }
}

test.each(Object.keys(ORACLES))(
  "%s: the verdict is Ajv's, and a good value is unchanged",
  { timeout: 900_000 },
  (draft) => {
    const verdicts = { true: 0, false: 0, crashed: 0 };
    const values = fc.array(jsonValue, { minLength: VALUES_PER_SCHEMA, maxLength: VALUES_PER_SCHEMA });
    const property = fc.property(jsonSchema(draft), values, (schema, samples) => {
      const options = { strict: false, ownProperties: true, allErrors: true, meta: false, validateSchema: false };
      const oracle = new ORACLES[draft](options).compile(schema);
      const variants = ZODS.flatMap((target) =>
        [false, true].map((advertised) => ({
          target,
          advertised,
          zod: compile(schema, target, { draft, advertised }),
        })),
      );
      for (const value of samples) {
        const expected = verdictOf(oracle, value);
        verdicts[expected]++;
        if (expected === "crashed") continue;
        for (const { target, advertised, zod } of variants) {
          // An advertised root takes objects only, since the arguments of a call are one.
          if (advertised && !isObject(value)) continue;
          const { success, data } = zod.safeParse(structuredClone(value));
          if (success === expected && (!success || isDeepStrictEqual(data, value))) continue;
          throw new Error(JSON.stringify({ zod: target.version, advertised, value, expected, success, data }));
        }
      }
    });
    fc.assert(property, { seed: SEED, numRuns: Math.ceil(PAIRS / VALUES_PER_SCHEMA / 2) });

    if (process.env.SCHEMA_PAIRS) console.log(draft, verdicts);
    expect(verdicts.crashed).toBeLessThan(PAIRS / 100);
    expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(PAIRS / 10);
  },
);
