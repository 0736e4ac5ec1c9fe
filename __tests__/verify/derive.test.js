import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { deriveCalls } from "../../src/verify/calls/derive.js";
import { object } from "./support.js";

const text = { type: "string" };
const SCHEMA = {
  ...object(
    {
      project_id: text,
      sku: { type: "string", pattern: "^[A-Z]{3}\\-\\d{4}$" },
      due: { type: "string", format: "date" },
      size: { type: "integer", minimum: 5, exclusiveMaximum: 9 },
      constructor: { type: "boolean" },
      rows: { type: "array", minItems: 1, maxItems: 2, items: object({ state: { enum: ["a", "b"] } }) },
      target: { oneOf: [object({ kind: { const: "user" }, userId: text }), object({ kind: { const: "all" } })] },
      tree: { $ref: "#/$defs/tree" },
      metadata: { type: "object" },
    },
    ["project_id", "sku"],
  ),
  $defs: { tree: object({ label: { type: "string", maxLength: 3 }, next: { $ref: "#/$defs/tree" } }, ["label"]) },
};
const derive = (schema, policy = {}, recorded = []) => deriveCalls("act", schema, policy, recorded);
const labels = ({ bad }) => bad.map(({ kind, field }) => `${kind} ${field}`);

test("there are bad calls of every kind, at any depth and in each branch", () => {
  expect(labels(derive(SCHEMA))).toEqual(
    expect.arrayContaining([
      "missing-key sku",
      "unknown-key unexpected_key",
      "hostile-id project_id",
      "pattern sku",
      "format due",
      "bound size",
      "wrong-type constructor",
      "bound rows",
      "enum rows[0].state",
      "unknown-key rows[0].unexpected_key",
      "hostile-id target.userId",
      "bound tree.next.label",
      "prototype-key metadata.__proto__",
      "prototype-key metadata.constructor",
    ]),
  );
});

test("Ajv accepts each good call, and refuses each bad one that is not about hardening", () => {
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false, ownProperties: true })).compile(SCHEMA);
  const { good, bad } = derive(SCHEMA);
  expect(good).toHaveLength(5);
  expect(Object.keys(good[1].arguments)).toEqual(Object.keys(SCHEMA.properties));
  expect(good.filter((call) => !validate(call.arguments))).toEqual([]);
  const accepted = new Set(bad.filter((call) => validate(call.arguments)).map(({ kind }) => kind));
  expect([...accepted].toSorted()).toEqual(["hostile-id", "prototype-key", "unknown-key"]);
});

test("the same schema gives the same calls", () => {
  expect(JSON.stringify(derive(SCHEMA))).toBe(JSON.stringify(derive(structuredClone(SCHEMA))));
});

test("what the schema or the config allows is no bad call", () => {
  const schema = object({ id: text, any: { type: ["string", "object", "array", "boolean", "number"] } }, []);
  const found = labels(derive(schema, { isOpen: () => true, idPattern: () => false }));
  expect(found.filter((label) => !label.startsWith("prototype-key"))).toEqual(["wrong-type id"]);
});

test("a tool for which no good call can be made up says so, and a recorded call stands in", () => {
  const schema = object({ code: { type: "string", pattern: "^(?=open sesame$).+$" } });
  expect(derive(schema)).toMatchObject({ good: [], bad: [], untested: expect.stringContaining("--calls") });
  expect(labels(derive(schema, {}, [{ name: "act", arguments: { code: "open sesame" } }]))).toContain("pattern code");
});
