import fc from "fast-check";
import { expect, test } from "vitest";
import { normaliseSchema } from "../../src/schema/normalise.js";
import { emitZod } from "../../src/schema/zod/emit.js";
import { createProject } from "../support/project.js";
import { jsonSchema } from "./support/arbitraries.js";
import { object, sourceOf } from "./support/compile.js";

const string = { type: "string" };
const FORMATS =
  "date time date-time iso-time iso-date-time duration email hostname ipv4 ipv6 uri url uuid regex relative-json-pointer byte";
const tagged = (kind, more) =>
  object({ kind: { const: kind }, ...more }, { required: ["kind"], additionalProperties: false });
const either = [{ required: ["id"] }, { required: ["view"] }];

const TOOL = object(
  {
    id: { ...string, maxLength: 5, format: "email" },
    view: { enum: ["a", "b"], default: "a" },
    tags: { type: "array", items: string, uniqueItems: true },
    page: { type: ["string", "integer"], minimum: 1, "x-digits-to-number": true },
    scores: { type: "object", additionalProperties: { type: "number" }, "x-safe-keys": true },
    shape: { oneOf: [tagged("dot"), tagged("line", { length: { type: "number" } })] },
    overlap: {
      oneOf: [
        { ...string, pattern: "a" },
        { ...string, pattern: "b" },
      ],
    },
    tree: { $ref: "#/$defs/tree" },
  },
  {
    required: ["id", "tags", "page", "scores", "shape", "overlap", "tree"],
    additionalProperties: false,
    anyOf: either,
    $defs: {
      tree: object(
        { label: string, kids: { type: "array", items: { $ref: "#/$defs/tree" } } },
        { required: ["label"] },
      ),
    },
  },
);

const RARE = object(
  {
    ...Object.fromEntries(FORMATS.split(" ").map((format) => [format, { ...string, format }])),
    isPrototypeOf: object({ toString: string }),
    list: { type: "array", contains: string, unevaluatedItems: false },
    pair: { type: "array", prefixItems: [string, { const: [1] }] },
    headers: { type: "object", patternProperties: { "^x-": string }, propertyNames: { minLength: 3 } },
    choice: {
      if: string,
      else: { not: { const: 1 } },
      allOf: [{ minimum: 1 }, { required: ["a"] }],
      anyOf: [string, { maximum: 1 }],
    },
    single: { minimum: 1, oneOf: [{ maximum: 2 }, { maximum: 3 }] },
    step: { type: "number", multipleOf: 2 },
  },
  { oneOf: either, dependentSchemas: { step: { maxProperties: 3 } }, unevaluatedProperties: false },
);

const TYPE_TESTS = `
type Is<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
type Args = z.infer<typeof Tool>;
export const inferred: [
  Is<Args["id"], string>,
  Is<Args["view"], "a" | "b" | undefined>,
  Is<Args["tags"], string[]>,
  Is<Args["page"], number>,
  Is<Args["scores"], Record<string, number>>,
  Is<Args["shape"]["kind"], "dot" | "line">,
  Is<Args["overlap"], string>,
  Is<NonNullable<Args["tree"]["kids"]>[number]["label"], string>,
] = [true, true, true, true, true, true, true, true];
`;

test("TypeScript output passes strict checks and infers useful types", () => {
  const random = fc.sample(jsonSchema("draft2020-12"), {
    seed: 1,
    numRuns: Number(process.env.SCHEMA_TSC_COUNT ?? 25),
  });
  const roots = [
    { name: "Tool", schema: TOOL },
    ...[RARE, ...random].map((raw, index) => ({ name: `Root${index}`, schema: normaliseSchema(raw).schema })),
  ];
  const files = {};
  for (const [library, zodVersion] of [
    ["zod322", "3.22.4"],
    ["zod325", "3.25.76"],
    ["zod", "4.4.3"],
  ]) {
    for (const advertised of [false, true]) {
      const declarations = emitZod(roots, {
        zod: Number(zodVersion[0]),
        zodVersion,
        language: "ts",
        formats: true,
        advertised,
      });
      const source = sourceOf(declarations, { language: "ts", zod: Number(zodVersion[0]) });
      expect(source).not.toMatch(/[:<] ?any\b|\b_def\b|\b_parse\b|\b_zod\b/);
      const exports = `export { ${roots.map(({ name }) => name).join(", ")} };`;
      const shape = advertised ? "export const id: string = Tool.shape.id.parse(1);" : "";
      files[`${library}-${advertised}.ts`] = [
        `import { z } from "${library}";`,
        source,
        exports,
        TYPE_TESTS,
        shape,
      ].join("\n");
    }
  }
  const compilerOptions = {
    strict: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
    noUncheckedIndexedAccess: true,
    noImplicitReturns: true,
    target: "es2020",
    lib: ["es2020"],
    module: "nodenext",
    types: [],
    skipLibCheck: true,
    noEmit: true,
  };
  const dependencies = { zod: "zod", zod322: "zod-3.22", zod325: "zod-3.25" };
  const project = createProject({ ...files, "tsconfig.json": JSON.stringify({ compilerOptions }) }, { dependencies });

  expect(project.typeErrors()).toBe("");
});
