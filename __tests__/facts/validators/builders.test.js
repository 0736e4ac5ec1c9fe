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
    check: (fields) => `return send(await Joi.object({ ${fields} }).validateAsync(args));`,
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

test("Joi's options open its objects", async () => {
  const schema = `Joi.object({ title: ${WAYS.Joi.title[0]}, limit: ${WAYS.Joi.limit[0]} })`;
  expect(await labelsOf(`return send(await ${schema}.validateAsync(args, { allowUnknown: true }));`)).toEqual([
    "open-object t",
  ]);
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
