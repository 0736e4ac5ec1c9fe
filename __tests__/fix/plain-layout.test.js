import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { layOutPlain } from "../../src/fix/format/plain-layout.js";

const STAMP = "// toolstrict: schema source=7dc45531 output=6175c4aa\n";

const word = fc.integer({ min: 1, max: 24 }).map((length) => "warehouse_location_label".slice(0, length));
const text = word.map((one) => `"${one}"`);
const number = fc.constantFrom("0", "1", "-5", "0.25", "1024", "9007199254740991");
const listOf = (item, maxLength) => fc.array(item, { maxLength }).map((items) => items.join(", "));

const { schema } = fc.letrec((tie) => ({
  shape: listOf(
    fc.tuple(word, tie("schema")).map(([key, value]) => `${key}: ${value}`),
    4,
  ).map((entries) => (entries ? `{ ${entries} }` : "{}")),
  base: fc.oneof(
    { maxDepth: 3, depthIdentifier: "schema" },
    fc.constantFrom("z.string()", "z.number()", "zod.boolean()", "IdSchema"),
    listOf(text, 6).map((items) => `z.enum([${items}])`),
    text.map((one) => `z.literal(${one})`),
    tie("shape").map((shape) => `z.object(${shape})`),
    tie("schema").map((item) => `z.array(${item})`),
    tie("schema").map((item) => `z.record(z.string(), ${item})`),
    listOf(tie("schema"), 3).map((items) => `z.union([${items}])`),
  ),
  check: fc.oneof(
    { maxDepth: 1, depthIdentifier: "check" },
    fc.constantFrom(".optional()", ".strict()", ".int()", ".refine(isUnique)", ".datetime({ offset: true })"),
    number.map((limit) => `.max(${limit})`),
    text.map((message) => `.regex(ID, ${message})`),
    listOf(number, 5).map((items) => `.default([${items}])`),
    fc.constantFrom(".catchall(z.string().min(1))", '.superRefine(requiresKeys(["a", "b"]))', ".pipe(z.unknown())"),
    fc.constantFrom(".default([[1, 2], [3, 4]])", ".catchall(z.array(z.string()))"),
  ),
  schema: fc.tuple(tie("base"), fc.array(tie("check"), { maxLength: 3 })).map((parts) => parts.flat().join("")),
}));

const table = fc
  .tuple(fc.constantFrom("", "<unknown, z.ZodTypeAny>"), fc.array(fc.tuple(text, word), { maxLength: 3 }))
  .map(([types, rows]) => `new Map${types}([${rows.map((row) => `[${row.join(", ")}]`).join(",\n")}])`);

const options = fc.record({
  printWidth: fc.integer({ min: 40, max: 130 }),
  tabWidth: fc.constantFrom(2, 4, 8),
  useTabs: fc.boolean(),
  semi: fc.boolean(),
  singleQuote: fc.boolean(),
  bracketSpacing: fc.boolean(),
  trailingComma: fc.constantFrom("all", "es5", "none"),
  quoteProps: fc.constantFrom("as-needed", "consistent", "preserve"),
  objectWrap: fc.constantFrom("preserve", "collapse"),
});

test("a plain layout has the bytes that prettier gives", async () => {
  const runs = 600;
  const values = fc.oneof({ arbitrary: schema, weight: 6 }, table);
  let broken = 0;
  for (const [name, value, layout] of fc.sample(fc.tuple(word, values, options), { seed: 5, numRuns: runs })) {
    const code = `${STAMP}const ${name} = ${value};`;
    const plain = layOutPlain(code, layout);
    if (plain === undefined) continue;
    expect(`${plain}\n`, JSON.stringify(layout)).toBe(await format(code, { ...layout, parser: "babel-ts" }));
    if (plain.split("\n").length > 2) broken++;
  }
  expect(broken).toBeGreaterThan(runs / 5);
});

test.each([
  'z.literal("it\'s")',
  'z.literal("日本")',
  'z.literal("a\\n")',
  "z.number().max(1e+21)",
  "z.string().regex(/a/u)",
  'z.object({ "a-b": z.string() })',
  "z.object({\n  a: z.string() })",
  "z.lazy(() => Tree)",
  "z.string(); // note",
  `z.literal("${"long".repeat(30)}")`,
])("%s is left to prettier", (value) => {
  expect(layOutPlain(`${STAMP}const Schema = ${value};`, {})).toBeUndefined();
});
