import { describe, expect, test } from "vitest";
import { dispatcher, serverProject } from "../zod/support.js";

const PRELUDE = `import Joi from "joi";
import * as v from "valibot";
import * as yup from "yup";
import { toJsonSchema } from "@valibot/to-json-schema";
import { Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { send } from "mailer";
const json = {
  type: "object",
  properties: { title: { type: "string" }, limit: { type: "integer", maximum: 50 } },
  required: ["title"],
};`;

const RULES = ["unvalidated-input", "unresolved-tool", "schema-drift", "open-object", "loose-id"];
const labelsOf = (handler, listed = "json") =>
  serverProject(dispatcher(PRELUDE, { t: { listed, handler } })).labels(...RULES);

const WAYS = {
  Valibot: {
    check: (fields) => `return send(v.parse(v.strictObject({ ${fields} }), args));`,
    title: ["v.string()", "v.optional(v.string())"],
    limit: [
      "v.optional(v.pipe(v.number(), v.integer(), v.maxValue(50)))",
      "v.optional(v.pipe(v.number(), v.integer()))",
    ],
    unread: "v.optional(v.pipe(v.number(), v.check(send)))",
  },
  TypeBox: {
    check: (fields) =>
      `if (!Value.Check(Type.Object({ ${fields} }, { additionalProperties: false }), args)) throw new Error(); return send(args);`,
    title: ["Type.String()", "Type.Optional(Type.String())"],
    limit: ["Type.Optional(Type.Integer({ maximum: 50 }))", "Type.Optional(Type.Integer())"],
    unread: "Type.Unsafe(send())",
  },
  Joi: {
    check: (fields) => `return send(await Joi.object({ ${fields} }).required().validateAsync(args));`,
    title: ["Joi.string().required()", "Joi.string()"],
    limit: ["Joi.number().integer().max(50)", "Joi.number().integer().max(51)"],
    unread: "Joi.number().custom(send)",
  },
  Yup: {
    check: (fields) => `return send(await yup.object({ ${fields} }).exact().validate(args));`,
    title: ["yup.string().required()", "yup.string()"],
    limit: ["yup.number().integer().max(50)", "yup.number().max(50)"],
    unread: "yup.number().test(send)",
  },
};

describe.each(Object.entries(WAYS))("a schema of %s", (_, { check, title, limit, unread }) => {
  const labelsWith = (...fields) => labelsOf(check(`title: ${fields[0]}, limit: ${fields[1]}`));

  test("that checks all that is advertised has no finding", async () => {
    expect(await labelsWith(title[0], limit[0])).toEqual([]);
  });

  test("that checks less has drifted", async () => {
    expect(await labelsWith(title[1], limit[1])).toEqual(["schema-drift t limit", "schema-drift t title"]);
  });

  test("is not guessed at", async () => {
    expect(await labelsWith(title[0], unread)).toEqual(["unresolved-tool t limit"]);
  });
});

test.each([
  "v.parse(v.strictObject({ title: v.pipe(v.string(), v.check(send)), limit: v.nullish(v.pipe(v.number(), v.integer(), v.maxValue(50))) }), args)",
  'await Joi.object({ title: Joi.string().allow("").required() }).append({ limit: Joi.number().integer().less(51).allow(null) }).required().validateAsync(args)',
  "await yup.object({ title: yup.string().test(send).defined() }).shape({ limit: yup.number().integer().max(50).nullable() }).exact().validate(args)",
])("null, further fields and a custom test beside what is advertised are read: %s", async (check) => {
  expect(await labelsOf(`return send(${check});`)).toEqual([]);
});

describe("how a check is made", () => {
  const fieldsOf = ({ title, limit }) => `{ title: ${title[0]}, limit: ${limit[0]} }`;
  const joi = `Joi.object(${fieldsOf(WAYS.Joi)})`;
  const yup = `yup.object(${fieldsOf(WAYS.Yup)}).exact()`;
  const typeBox = `Type.Object(${fieldsOf(WAYS.TypeBox)}, { additionalProperties: false })`;
  const joiWith = (options) => `return send(await ${joi}.required().validateAsync(args, ${options}));`;

  test.each([
    [joiWith("{ abortEarly: false, allowUnknown: false }"), []],
    [joiWith("{allowUnknown:true}"), ["open-object t"]],
    [`const options = { stripUnknown: true }; ${joiWith("options")}`, ["open-object t"]],
    [joiWith("{ stripUnknown: { objects: true } }"), ["unresolved-tool t"]],
    [joiWith("send()"), ["unresolved-tool t"]],
    [`return send(await ${yup}.validate(args, { recursive: false }));`, ["unresolved-tool t"]],
    [`return send(Value.Parse(${typeBox}, args));`, ["unresolved-tool t"]],
  ])("its options count: %s", async (handler, labels) => {
    expect(await labelsOf(handler)).toEqual(labels);
  });

  test.each([
    [`Joi.assert(args, ${joi}.required());`, ["schema-drift t"]],
    [`Joi.assert(args, ${joi}.required(), { convert: false });`, []],
    [`await ${yup}.validate(args);`, ["schema-drift t"]],
    [`await ${yup}.validate(args, { strict: true });`, []],
    [`await ${yup}.strict().validate(args);`, []],
  ])("what was sent is of the right type only where nothing is converted: %s", async (check, labels) => {
    expect(await labelsOf(`${check} return send(args.limit);`)).toEqual(labels);
  });

  test.each([
    [`return send(Joi.attempt(args, ${joi}));`, ["unresolved-tool t"]],
    [`return send(Joi.attempt(args ?? {}, ${joi}));`, []],
    [`return send(Joi.attempt(args, ${joi}).title);`, []],
  ])("Joi takes a call with no arguments: %s", async (handler, labels) => {
    expect(await labelsOf(handler)).toEqual(labels);
  });

  test("an object that takes any key has drifted from a closed one", async () => {
    const handler = `return send(v.parse(v.looseObject(${fieldsOf(WAYS.Valibot)}), args));`;
    expect(await labelsOf(handler, "{ ...json, additionalProperties: false }")).toEqual(["schema-drift t"]);
  });
});

test("an advertised schema is read, and its source is left alone", async () => {
  const listed = "toJsonSchema(Note)";
  const prelude = `${PRELUDE}\nconst Note = v.object({ note_id: v.string() });`;
  const project = serverProject(dispatcher(prelude, { t: { listed, handler: "return send(v.parse(Note, args));" } }));
  expect(await project.labels(...RULES)).toEqual(["loose-id t note_id", "open-object t"]);
  expect(await project.fix({ enforce: "source" })).toContain("v.object({ note_id: v.string() })");
});

test.each([
  "Joi.attempt(request.params, Joi.object({ name: Joi.string(), arguments: Joi.object() }))",
  "z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }).parse(request.params)",
])("a check of the request alone is none of the arguments: %s", async (check) => {
  expect(await labelsOf(`return send(${check}.arguments);`)).toEqual(["open-object t", "unvalidated-input t"]);
});

test.each([
  "{ ...toJsonSchema(Input), additionalProperties: false }",
  '{ type: "object", properties: toJsonSchema(Input).properties, required: ["title"] }',
  "toStandardJsonSchema(Input)",
])("converted Valibot is read in %s", async (listed) => {
  const prelude = `${PRELUDE}
import { toStandardJsonSchema } from "@valibot/to-json-schema";
const Input = v.strictObject({ title: v.string() });`;
  const project = serverProject(dispatcher(prelude, { t: { listed, handler: "return send(v.parse(Input, args));" } }));
  expect(await project.labels(...RULES)).toEqual([]);
});

test("a guard that is made from converted Valibot keeps the formats and patterns that it advertises", async () => {
  const listed = `toJsonSchema(v.object({
    to: v.pipe(v.string(), v.email(), v.endsWith(".org")), day: v.pipe(v.string(), v.isoDate()) }))`;
  const project = serverProject(dispatcher(PRELUDE, { t: { listed, handler: "return send(args);" } }));
  await project.fix({ enforce: "source" });
  const { parseToolInput } = await import(`${project.root}/server.schemas.js`);
  const good = { to: "a@b.org", day: "2020-01-02" };
  const changes = [{}, { to: "b.org" }, { to: "a@b.com" }, { day: "soon" }];
  expect(changes.map((change) => parseToolInput("t", { ...good, ...change }).success)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("a string that is transformed is not the advertised number", async () => {
  const fields = "{ title: v.string(), limit: v.optional(v.pipe(v.string(), v.transform(Number))) }";
  expect(await labelsOf(`return send(v.parse(v.strictObject(${fields}), args));`)).toEqual(["schema-drift t limit"]);
});
