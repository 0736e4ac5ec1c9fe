import { isJsonObject } from "./json.js";
import type { Json, JsonObject } from "./types.js";

/** The schema that a bare map of properties, such as `{ city: { type: "string" } }`, stands for. */
export function fromPropertyMap(raw: JsonObject): JsonObject {
  return { type: "object", properties: raw, required: Object.keys(raw).filter((key) => !isOptional(raw[key])) };
}

function isOptional(property: Json | undefined): boolean {
  if (!isJsonObject(property)) return false;
  return property.default !== undefined || property.optional === true || property.required === false;
}
