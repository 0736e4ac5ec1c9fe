import { createHash } from "node:crypto";
import type { ClientSwitches } from "../model/settings.js";
import { mapSubschemas, sortKeys } from "../schema/harden/document.js";
import type { Schema } from "../schema/types.js";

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
  return digest(JSON.stringify([essence(hardened), switches], sortKeys));
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function essence(schema: Schema): Schema {
  if (typeof schema === "boolean") return schema;
  const node = mapSubschemas(schema, essence);
  if (node.required) node.required = node.required.toSorted();
  if (node["x-patterns"]) node["x-patterns"] = node["x-patterns"].map((each) => ({ ...each, name: "", message: "" }));
  return Object.fromEntries(Object.entries(node).filter(([keyword]) => !ANNOTATIONS.has(keyword)));
}
