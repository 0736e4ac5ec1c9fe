import type { JsonObject } from "../types.js";
import type { Place, Reading } from "./reading.js";

/** Stands for the URI of a document that has no `$id`. */
export const DOCUMENT_URI = "schema:/document";

/** Splits a reference into the URI of a resource and a fragment that starts with `#`. */
export function resolveUri(ref: string, base: string): { resource: string; fragment: string } {
  const hash = ref.includes("#") ? ref.indexOf("#") : ref.length;
  const path = ref.slice(0, hash);
  const resource = path === "" ? base : URL.canParse(path, base) ? new URL(path, base).href : path;
  return { resource, fragment: ref.slice(hash) || "#" };
}

export function registerId(raw: JsonObject, place: Place, reading: Reading): void {
  if (typeof raw.$id !== "string") return;
  const { resource, fragment } = resolveUri(raw.$id, place.base);
  const uri = fragment === "#" ? resource : resource + fragment;
  if (!reading.targets.has(uri)) reading.targets.set(uri, place.pointer);
  if (fragment === "#") place.base = resource;
}

export function registerAnchors(raw: JsonObject, place: Place, reading: Reading): void {
  for (const anchor of [raw.$anchor, raw.$dynamicAnchor]) {
    if (typeof anchor === "string") reading.targets.set(`${place.base}#${anchor}`, place.pointer);
  }
  if (typeof raw.$dynamicAnchor === "string") reading.dynamicAnchors.push(`#${raw.$dynamicAnchor}`);
}
