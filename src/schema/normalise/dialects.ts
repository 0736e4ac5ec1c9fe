import { allowsType, getOwn, isJsonObject, typeOfValue } from "../json.js";
import type { Json, JsonObject, SchemaObject, TypeName } from "../types.js";
import { type Place, quote, type Reading, reportDropped } from "./reading.js";

const SPELLINGS: Record<TypeName | "any", string[]> = {
  string: ["string", "str", "text"],
  number: ["number", "float", "double", "decimal"],
  integer: ["integer", "int", "int32", "int64", "long"],
  boolean: ["boolean", "bool"],
  null: ["null", "none"],
  array: ["array", "list"],
  object: ["object", "dict", "map"],
  any: ["any", "unknown", "type_unspecified"],
};
const TYPES = new Map(
  Object.entries(SPELLINGS).flatMap(([type, names]) => names.map((name) => [name, type as TypeName | "any"] as const)),
);

export function typeNamed(name: Json): TypeName | "any" | undefined {
  if (name === null) return "null";
  return typeof name === "string" ? (TYPES.get(name) ?? TYPES.get(name.trim().toLowerCase())) : undefined;
}

/** Gemini writes its bounds as strings. */
export function toNumber(value: Json | undefined): number | undefined {
  const number = typeof value === "string" && /^-?\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/** Says in standard keywords what other dialects say in their own. */
export function repairDialects(raw: JsonObject, place: Place, reading: Reading): void {
  repairBounds(raw, place.node);
  repairRequired(raw, place, reading);
  if (place.node.prefixItems && Array.isArray(place.node.items)) {
    reportDropped(reading, place, "items", "it is a list beside prefixItems");
    delete place.node.items;
  }
  if (!reading.isLiteral) repairEnum(place, reading);
  if (raw.nullable === true) allowNull(raw, place.node);
}

function repairBounds(raw: JsonObject, node: SchemaObject): void {
  if (raw.exclusiveMinimum === true && node.minimum !== undefined) {
    node.exclusiveMinimum = node.minimum;
    delete node.minimum;
  }
  if (raw.exclusiveMaximum === true && node.maximum !== undefined) {
    node.exclusiveMaximum = node.maximum;
    delete node.maximum;
  }
}

function repairRequired(raw: JsonObject, place: Place, reading: Reading): void {
  const { node } = place;
  if (!isJsonObject(raw.properties)) return;
  const required = new Set(node.required);
  for (const key of Object.keys(raw.properties)) {
    const property = getOwn(raw.properties, key);
    if (!isJsonObject(property)) continue;
    if (property.optional === true || property.required === false) {
      if (required.delete(key)) reportDropped(reading, place, "required", `${quote(key)} is also marked as optional`);
    } else if (property.required === true) required.add(key);
  }
  if (node.required || required.size > 0) node.required = [...required];
}

/** An `enum` that no value can pass is a slip, such as one that was meant for the items of an array. */
function repairEnum(place: Place, reading: Reading): void {
  const { node } = place;
  if (!node.enum) return;
  const types = typeof node.type === "string" ? [node.type] : node.type;
  if (node.enum.some((value) => !types || allowsType(types, typeOfValue(value)))) return;
  const numbers = node.enum.flatMap((value) => toNumber(value) ?? []);
  if (types && allowsType(types, "integer") && numbers.length > 0 && numbers.length === node.enum.length) {
    node.enum = numbers;
    return;
  }
  reportDropped(reading, place, "enum", node.enum.length > 0 ? "none of its values has the type" : "it is empty");
  delete node.enum;
}

function allowNull(raw: JsonObject, node: SchemaObject): void {
  if (node.type) node.type = [...new Set<TypeName>([node.type, "null" as const].flat())];
  if (node.enum && !node.enum.includes(null)) node.enum = [...node.enum, null];
  if (["$ref", "const", "allOf", "anyOf", "oneOf", "not", "if"].some((key) => key in raw)) node["x-nullable"] = true;
}
