import { createHash } from "node:crypto";
import type { ClientSwitches } from "../model/settings.js";
import { mapSubschemas } from "../schema/harden/document.js";
import { sortedJson } from "../schema/json.js";
import type { NamedPattern, Schema, SchemaObject } from "../schema/types.js";
import { cached, perObject } from "../workspace/cache.js";
import { releasedPattern } from "./released.js";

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

type PatternKey = Pick<NamedPattern, "source" | "flags">;

/** A short digest of what a hardened schema enforces. Annotations and the order of keys do not count. */
export const fingerprint = (hardened: Schema, clients: ClientSwitches): string =>
  typeof hardened === "boolean"
    ? digestOf(hardened, clients)
    : cached(fingerprintsOf(hardened), clients, () => digestOf(hardened, clients));

const fingerprintsOf = perObject((_hardened: SchemaObject) => new Map<ClientSwitches, string>());

function digestOf(
  hardened: Schema,
  clients: ClientSwitches,
  keyOf = (pattern: NamedPattern): PatternKey => pattern,
): string {
  const switches = [clients.ignoreKeys.toSorted(), clients.nullAsAbsent, clients.coerce];
  return digest(sortedJson([essence(hardened, keyOf), clients.emptyAsAbsent ? [...switches, true] : switches]));
}

/** Whether the code under a stamp enforces this schema. Format 1 had other patterns, which took no more than today's. */
export function isMadeFrom(source: string, hardened: Schema, clients: ClientSwitches): boolean {
  const asReleased = (pattern: NamedPattern): PatternKey => releasedPattern(pattern.name) ?? pattern;
  return source === fingerprint(hardened, clients) || source === digestOf(hardened, clients, asReleased);
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function essence(schema: Schema, keyOf: (pattern: NamedPattern) => PatternKey): Schema {
  if (typeof schema === "boolean") return schema;
  const node = mapSubschemas(schema, (child) => essence(child, keyOf));
  if (node.required) node.required = node.required.toSorted();
  if (node["x-patterns"])
    node["x-patterns"] = node["x-patterns"]
      .map(keyOf)
      .map(({ source, flags }) => ({ source, flags, name: "", message: "" }));
  for (const keyword in node) if (ANNOTATIONS.has(keyword)) node[keyword as keyof SchemaObject] = undefined;
  return node;
}
