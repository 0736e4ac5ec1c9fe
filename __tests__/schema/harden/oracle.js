import Ajv from "ajv/dist/2020.js";
import { harden } from "../../../src/schema/harden/harden.js";

export function hasPrototypeKeys(value) {
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(
    ([key, child]) =>
      key === "__proto__" ||
      (key === "constructor" && Object.hasOwn(Object(child), "prototype")) ||
      hasPrototypeKeys(child),
  );
}

const ajv = new Ajv({
  strict: false,
  ownProperties: true,
  validateSchema: false,
  validateFormats: false,
  code: { optimize: false },
})
  .addKeyword({
    keyword: "x-patterns",
    type: "string",
    validate: (patterns, text) => patterns.every(({ source, flags }) => new RegExp(source, flags).test(text)),
  })
  .addKeyword({ keyword: "x-safe-keys", validate: (_, value) => !hasPrototypeKeys(value) });

/** Ajv's verdict, with the keywords that hardening adds. */
export const validator = (schema) => ajv.compile(schema);
export const hardened = (schema, policy = {}) => validator(harden(schema, policy).schema);
export const object = (properties, rest) => ({ type: "object", properties, ...rest });
export const string = { type: "string" };
export const POLLUTED = JSON.parse('{ "__proto__": { "isAdmin": true } }');
