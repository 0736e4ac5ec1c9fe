import { dirname, join } from "node:path";
import { isJsonObject } from "../schema/json.js";
import { perRun } from "./cache.js";
import { readOptional } from "./paths.js";

export const DEPENDENCY_FIELDS = ["dependencies", "optionalDependencies", "devDependencies", "peerDependencies"];
/** A package.json with none of these only marks a folder's module system. */
const PACKAGE_FIELDS = ["name", "private", "scripts", "bin", "workspaces", ...DEPENDENCY_FIELDS];

export interface Manifest {
  file: string;
  root: string;
  data: Record<string, unknown>;
  /** Why `data` is empty. */
  error?: string;
}

/** Follows keys through data of unknown shape. */
export function valueAt(data: unknown, ...keys: string[]): unknown {
  let value = data;
  for (const key of keys) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

export function stringAt(data: unknown, ...keys: string[]): string | undefined {
  const value = valueAt(data, ...keys);
  return typeof value === "string" ? value : undefined;
}

export function keysAt(data: unknown, ...keys: string[]): string[] {
  const value = valueAt(data, ...keys);
  return isJsonObject(value) ? Object.keys(value) : [];
}

export function stringsAt(data: unknown, ...keys: string[]): string[] | undefined {
  const value = valueAt(data, ...keys);
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : undefined;
}

export function readManifest(root: string): Manifest | undefined {
  const file = join(root, "package.json");
  const text = readOptional(file);
  if (text === undefined) return undefined;
  try {
    const data: unknown = JSON.parse(text);
    return isJsonObject(data) ? { file, root, data } : { file, root, data: {}, error: "is not a JSON object" };
  } catch (error) {
    return { file, root, data: {}, error: `is not valid JSON: ${(error as Error).message.replace(/\s+/g, " ")}` };
  }
}

export const manifestIn = perRun(readManifest);

/** The manifest that a folder's files belong to. A stub counts only where there is nothing above it. */
export const ownerOf = perRun((folder): Manifest | undefined => {
  const own = manifestIn(folder);
  if (own && (own.error || PACKAGE_FIELDS.some((field) => field in own.data))) return own;
  return (dirname(folder) === folder ? undefined : ownerOf(dirname(folder))) ?? own;
});

const nearestManifest = perRun(
  (folder): Manifest | undefined =>
    manifestIn(folder) ?? (dirname(folder) === folder ? undefined : nearestManifest(dirname(folder))),
);

/** How Node loads a file: by its extension, else by the nearest package.json, stub or not. */
export function moduleTypeOf(file: string): "module" | "commonjs" {
  if (/\.m[jt]s$/i.test(file)) return "module";
  if (/\.c[jt]s$/i.test(file)) return "commonjs";
  return nearestManifest(dirname(file))?.data.type === "module" ? "module" : "commonjs";
}

/** What a manifest asks for, such as `^1.2.0` or `catalog:`. */
export function specOf(manifest: Manifest | undefined, name: string): string | undefined {
  return DEPENDENCY_FIELDS.map((field) => stringAt(manifest?.data, field, name)).find((spec) => spec !== undefined);
}

export function entryPointsOf(manifest: Manifest | undefined): string[] {
  const keyPaths = [["main"], ["bin"], ...keysAt(manifest?.data, "bin").map((name) => ["bin", name])];
  return keyPaths.flatMap((keys) => stringAt(manifest?.data, ...keys) ?? []);
}
