import type { Json, JsonObject, TypeName } from "./types.js";

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function typeOfValue(value: Json): TypeName {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : (typeof value as TypeName);
}

export function allowsType(types: readonly TypeName[], type: TypeName): boolean {
  return types.includes(type) || (type === "integer" && types.includes("number"));
}

/** Reads a key that may be named like a member of `Object.prototype`. */
export function getOwn<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

const isIndex = (key: string): boolean =>
  key.charCodeAt(0) <= 57 && String(Number(key) >>> 0) === key && key !== "4294967295";

/** JSON with sorted keys. Indexes go first and by value, as in any object. Stamps depend on every byte of it. */
export function sortedJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(sortedJson).join()}]`;
  const record = value as Record<string, unknown>;
  const keys = Object.keys(record).filter((key) => record[key] !== undefined);
  const sorted = [...keys.filter(isIndex), ...keys.filter((key) => !isIndex(key)).sort()];
  return `{${sorted.map((key) => `${JSON.stringify(key)}:${sortedJson(record[key])}`).join()}}`;
}
