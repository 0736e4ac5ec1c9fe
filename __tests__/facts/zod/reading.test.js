import { sourceOf } from "../../schema/support/compile.js";
import { expect, test } from "vitest";
import { harden } from "../../../src/schema/harden/harden.js";
import { normaliseSchema } from "../../../src/schema/normalise.js";
import { emitZod } from "../../../src/schema/zod/emit.js";
import { dispatcher, serverProject } from "./support.js";

const BASE = "const Base = z.object({ userId: z.string(), note: z.string() }).strict();";
const looseIn = async (source) =>
  (await serverProject(source).labels("open-object", "loose-id")).map((label) => label.replace(" t", ""));

test.each([
  ["z.object({ a: z.number() })", ["open-object"]],
  ["z.strictObject({ a: z.object({ b: z.number() }).nullish() })", ["open-object a"]],
  ["z.looseObject({ a: z.number() })", []],
  ["z.object({ a: z.number() }).strip()", []],
  ["z.object({ a: z.number() }).catchall(z.string())", []],
  ["Base.extend({ ids: z.string().array() })", ["loose-id ids[]", "loose-id userId"]],
  ["Base.merge(z.object({ a: z.number() })).omit({ userId: true })", ["open-object"]],
  ["Base.pick({ note: true })", []],
  ["Base.partial().required({ note: true })", ["loose-id userId"]],
  ["z.strictObject({ ...Base.shape, userId: z.number() })", []],
  ["z.strictObject({ userId: z.number(), ...Base.shape })", ["loose-id userId"]],
  ["z.strictObject({ teamId: Base.shape.note })", ["loose-id teamId"]],
  ["z.strictObject({ id: z.string().min(1).or(z.number()) })", ["loose-id id"]],
  ["z.strictObject({ id: z.coerce.string() })", ["loose-id id"]],
  ["z.strictObject({ id: z.string().uuid(), aId: z.uuid(), bId: z.string().regex(/^a/) })", []],
  ["z.strictObject({ id: z.string().refine(ok), aId: z.string().transform(ok), bId: z.enum(names()) })", []],
  ["z.strictObject({ id: z.string().catch(''), aId: z.preprocess(ok, z.string()), bId: imported })", []],
  ["z.strictObject({ a: z.discriminatedUnion('k', [z.object({ k: z.literal(1) })]) })", ["open-object a"]],
  ["z.strictObject({ a: z.record(z.string(), z.any()) })", ["open-object a"]],
  ["z.strictObject({ id: z.string(), child: z.lazy(() => S).optional() })", ["loose-id id"]],
  ["z.strictObject({ id: z.string(), get children() { return z.array(S); } })", ["loose-id id"]],
])("%s", async (schema, expected) => {
  expect(await looseIn(dispatcher(`${BASE}\nconst S = ${schema};`, { t: "S" }))).toEqual(expected);
});

test.each([
  ['import z from "zod";', "z"],
  ['import * as zod from "zod/v4";', "zod"],
  ['import { z as s } from "zod/v3";', "s"],
  ['const zod_1 = require("zod");', "zod_1.z"],
  ['const zod_1 = __importDefault(require("zod"));', "zod_1.default"],
  ["// node_modules/zod/index.js\nvar external_exports = {};\n\n// src/index.ts", "external_exports"],
])("Zod is known after %s", async (zod, z) => {
  const source = dispatcher(
    `const S = ${z}.object({ id: ${z}.string() });`,
    { t: "S" },
    { zod, convert: `${z}.toJSONSchema` },
  );
  const project = serverProject(source);
  expect(await project.labels("open-object", "loose-id")).toEqual(["loose-id t id", "open-object t"]);
  expect(await project.fix()).toContain(`${z}.object({ id: ${z}.string().refine(isId, ID_MESSAGE) }).strict()`);
});

test.each([
  "json",
  '{ ...json, type: "object" }',
  '{ type: "object", properties: json.properties ?? {}, required: json.required }',
  "(({ $schema, ...rest }) => rest)(json)",
  "JSON.parse(JSON.stringify(json))",
  "S.toJSONSchema()",
])("a tool that advertises %s and never parses is held to that Zod, and gets no second schema", async (listed) => {
  const prelude = "const S = z.object({ id: z.string() });\nconst json = z.toJSONSchema(S);";
  const source = dispatcher(prelude, { t: { listed, handler: "return reply(args.id);" } });
  const project = serverProject(source);
  expect(await project.findings({ only: ["unvalidated-input", "unresolved-tool"] })).toMatchObject([
    { rule: "unvalidated-input", fixable: true },
  ]);
  const text = await project.fix();
  expect(text).not.toContain(".schemas");
  expect(text.match(/z\.object\(/g)).toHaveLength(1);
  expect(await project.labels("unvalidated-input", "unresolved-tool")).toEqual([]);
});

test.each([3, 4])("what the emitter writes for Zod %i reads as hardened", async (zod) => {
  const id = { type: "string" };
  const { schema } = normaliseSchema({
    type: "object",
    properties: {
      id,
      ids: { type: "array", items: id, uniqueItems: true },
      ownerId: { type: "string", minLength: 3, maxLength: 9, default: "abc" },
      at: { type: "string", format: "date-time" },
      free: { type: "object" },
      anything: {},
      byKey: { type: "object", patternProperties: { "^a": id } },
      open: { type: "object", properties: { id }, additionalProperties: true },
      either: {
        oneOf: [
          { type: "object", properties: { id } },
          { type: "object", properties: { b: id } },
        ],
      },
      child: { $ref: "#" },
    },
    required: ["id", "anything"],
    minProperties: 1,
  });
  const options = { zod, language: "js", formats: true, advertised: true };
  const declarations = emitZod([{ name: "S", schema: harden(schema, {}).schema }], options);
  const code = sourceOf(declarations, options);
  expect(await looseIn(dispatcher(code, { t: "S" }))).toEqual([]);
  // The root is read, and not merely passed over as unknown.
  expect(await looseIn(dispatcher(code.replaceAll(".refine(isId,", ".min(1,"), { t: "S" }))).toContain("loose-id id");
});
