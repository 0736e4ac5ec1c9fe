import { z as zod4 } from "zod";
import { z as zod322 } from "zod-3.22";
import { z as zod325 } from "zod-3.25";
import { helperFor, isHelperName } from "../../../src/generated/helpers/catalogue.js";
import { closure } from "../../../src/schema/collections.js";
import { normaliseSchema } from "../../../src/schema/normalise.js";
import { emitZod } from "../../../src/schema/zod/emit.js";

export const ZODS = [
  { version: "3.22", zod: 3, z: zod322 },
  { version: "3.25", zod: 3, z: zod325 },
  { version: "4", zod: 4, z: zod4 },
];

export const OPTIONS = { zod: 4, language: "js", formats: true, advertised: false };

/** The declarations, below the helpers that they need. */
export function sourceOf(declarations, { language = "js", zod = 4 } = {}) {
  const helperOf = (name) => helperFor(name, { language, zod });
  const named = declarations.flatMap(({ uses }) => uses.filter(isHelperName));
  const helpers = [...closure(named, (name) => helperOf(name).uses)].map(helperOf);
  return [...helpers, ...declarations].map(({ code }) => code).join("\n");
}

export function run(declarations, z, name = "Root") {
  return new Function("z", `"use strict";\n${sourceOf(declarations)}\nreturn ${name};`)(z);
}

/** The live Zod schema of a schema that is normalised already, and so may hold the extension keywords. */
export function compileNormalised(schema, { zod, z }, options = {}) {
  return run(emitZod([{ name: "Root", schema }], { ...OPTIONS, zod, ...options }), z);
}

export function compile(raw, target, options = {}) {
  return compileNormalised(normaliseSchema(raw, options).schema, target, options);
}

export function object(properties, more = {}) {
  return { type: "object", properties, ...more };
}

/** What a caller would be told, or undefined if the value passes. */
export function refusalOf(schema, value) {
  const { error } = schema.safeParse(value);
  return error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
}
