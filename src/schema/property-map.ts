import { isJsonObject } from "./json.js";
import type { Json, JsonObject } from "./types.js";

const MAPS_OF_SCHEMAS = new Set(["properties", "patternProperties", "$defs", "definitions"]);

/** Whether this is `{ city: { type: "string" } }`, a bare map of properties, and not a schema. */
export function isPropertyMap(raw: Json): boolean {
  if (!isJsonObject(raw)) return false;
  const entries = Object.entries(raw);
  return entries.length > 0 && entries.every(([key, value]) => isProperty(key, value));
}

/** The schema that a bare map stands for. */
export function fromPropertyMap(raw: JsonObject): JsonObject {
  return { type: "object", properties: raw, required: Object.keys(raw).filter((key) => !isOptional(raw[key])) };
}

function isProperty(key: string, value: Json): boolean {
  if (!isJsonObject(value) || key === "additionalProperties") return false;
  // A tool may well take an argument named `properties`; its keywords then hold more than schemas.
  return !MAPS_OF_SCHEMAS.has(key) || typeof value.type === "string" || typeof value.description === "string";
}

function isOptional(property: Json | undefined): boolean {
  if (!isJsonObject(property)) return false;
  return property.default !== undefined || property.optional === true || property.required === false;
}
