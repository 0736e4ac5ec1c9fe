import { createHash } from "node:crypto";
import type { ClientSwitches } from "../model/settings.js";
import { mapSubschemas } from "../schema/harden/document.js";
import { sortedJson } from "../schema/json.js";
import type { Schema, SchemaObject } from "../schema/types.js";

const ANNOTATIONS = new Set([
  "title",
  "description",
  "default",
  "example",
  "examples",
  "x-annotations",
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
