import { createHash } from "node:crypto";
import type { ClientSwitches } from "../model/settings.js";
import { mapSubschemas } from "../schema/harden/document.js";
import type { Schema, SchemaObject } from "../schema/types.js";

const ANNOTATIONS = new Set([
  "title",
  "description",
  "default",
  "example",
  "examples",
  "deprecated",
  "readOnly",
  "writeOnly",
  "$comment",
  "$schema",
]);

/** A short digest of what a hardened schema enforces. Annotations and the order of keys do not count. */
export function fingerprint(hardened: Schema, clients: ClientSwitches): string {
  const switches = [clients.ignoreKeys.toSorted(), clients.nullAsAbsent, clients.coerce];
  return digest(sortedJson([essence(hardened), switches]));
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function essence(schema: Schema): Schema {
  if (typeof schema === "boolean") return schema;
  const node = mapSubschemas(schema, essence);
  if (node.required) node.required = node.required.toSorted();
  if (node["x-patterns"]) node["x-patterns"] = node["x-patterns"].map((each) => ({ ...each, name: "", message: "" }));
  for (const keyword in node) if (ANNOTATIONS.has(keyword)) node[keyword as keyof SchemaObject] = undefined;
  return node;
}

const isIndex = (key: string): boolean =>
  key.charCodeAt(0) <= 57 && String(Number(key) >>> 0) === key && key !== "4294967295";

/** JSON with sorted keys. Indexes go first and by value, as in any object. Stamps depend on every byte of it. */
function sortedJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(sortedJson).join()}]`;
  const record = value as Record<string, unknown>;
  const keys = Object.keys(record).filter((key) => record[key] !== undefined);
  const sorted = [...keys.filter(isIndex), ...keys.filter((key) => !isIndex(key)).sort()];
  return `{${sorted.map((key) => `${JSON.stringify(key)}:${sortedJson(record[key])}`).join()}}`;
}
