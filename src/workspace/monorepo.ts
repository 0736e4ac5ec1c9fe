import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { addTo } from "../schema/collections.js";
import { perRun } from "./cache.js";
import { picomatch, yaml } from "./libraries.js";
import { DEPENDENCY_FIELDS, keysAt, type Manifest, manifestIn, stringAt, stringsAt, valueAt } from "./manifest.js";
import { readOptional, relativePosix } from "./paths.js";

interface Workspace {
  root: string;
  patterns: string[];
  /** The objects that may hold `catalog` and `catalogs`. */
  settings: unknown[];
}

/** The folder above, unless this one is the top of a repository or of the disk. */
export function parentInProject(folder: string): string | undefined {
  return dirname(folder) === folder || existsSync(join(folder, ".git")) ? undefined : dirname(folder);
}

export const workspaceOf = perRun((folder): Workspace | undefined => {
  const pnpm = readYaml(join(folder, "pnpm-workspace.yaml"));
  const data = manifestIn(folder)?.data;
  const patterns =
    stringsAt(pnpm, "packages") ?? stringsAt(data, "workspaces") ?? stringsAt(data, "workspaces", "packages");
  if (patterns || pnpm) {
    const settings = [pnpm, valueAt(data, "workspaces"), data, readYaml(join(folder, ".yarnrc.yml"))];
    return { root: folder, patterns: patterns ?? [], settings };
  }
  const parent = parentInProject(folder);
  return parent === undefined ? undefined : workspaceOf(parent);
});

function readYaml(file: string): unknown {
  const text = readOptional(file);
  try {
    return text === undefined ? undefined : yaml().parse(text, { schema: "failsafe", logLevel: "error" });
  } catch {
    // The package manager reports this. Versions then come from what is installed or locked.
    return undefined;
  }
}

/** The catalogs that list `name`: the spec that refers to each, and the range that it gives. */
export function catalogEntries(folder: string, name: string): Map<string, string> {
  const entries = new Map<string, string>();
  const add = (catalog: string, range: string | undefined): void => {
    if (range !== undefined) entries.set(`catalog:${catalog === "default" ? "" : catalog}`, range);
  };
  for (const settings of workspaceOf(folder)?.settings ?? []) {
    add("default", stringAt(settings, "catalog", name));
    for (const catalog of keysAt(settings, "catalogs")) add(catalog, stringAt(settings, "catalogs", catalog, name));
  }
  return entries;
}

/** The packages, by name, of the workspace that `folder` lies in. */
export function membersAround(folder: string): Map<string, Manifest> {
  const workspace = workspaceOf(folder);
  return workspace ? membersOf(workspace.root) : new Map();
}

/** The folders of the packages that depend on `name`, in the workspace that `folder` lies in. */
export function dependentsAround(folder: string, name: string): string[] {
  const workspace = workspaceOf(folder);
  return (workspace && dependentsIn(workspace.root).get(name)) ?? [];
}

/** For each name, the folders of those of these packages that depend on it. */
export function dependentsAmong(manifests: Iterable<Manifest>): Map<string, string[]> {
  const dependents = new Map<string, string[]>();
  for (const { data, root } of manifests)
    for (const name of DEPENDENCY_FIELDS.flatMap((field) => keysAt(data, field))) addTo(dependents, name, root);
  return dependents;
}

const dependentsIn = perRun((root) => dependentsAmong(membersOf(root).values()));

const membersOf = perRun((root): Map<string, Manifest> => {
  const patterns = (workspaceOf(root)?.patterns ?? []).map((pattern) => pattern.replace(/^(!?)\.\/|\/+$/g, "$1"));
  const negated = patterns.filter((pattern) => /^!./.test(pattern)).map((pattern) => pattern.slice(1));
  const isLeftOut = picomatch()(negated);
  const folders = patterns.filter((pattern) => !pattern.startsWith("!")).flatMap((pattern) => expand(root, pattern));

  const members = new Map<string, Manifest>();
  for (const folder of [root, ...folders.filter((found) => !isLeftOut(relativePosix(root, found)))]) {
    const manifest = manifestIn(folder);
    const name = stringAt(manifest?.data, "name");
    // With `**`, a copy of a manifest in its own `dist` comes after the original.
    if (manifest && name !== undefined && (!members.has(name) || members.get(name)?.root === root)) {
      members.set(name, manifest);
    }
  }
  return members;
});

function expand(root: string, pattern: string): string[] {
  const { base, glob } = picomatch().scan(pattern);
  const start = join(root, base);
  if (glob === "") return [start];
  const matches = picomatch()(glob);
  const depth = glob.includes("**") ? Infinity : glob.split("/").length;
  return foldersUnder(start, depth).filter((folder) => matches(relativePosix(start, folder)));
}

function foldersUnder(folder: string, depth: number): string[] {
  if (depth === 0) return [];
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== "node_modules" && entry.name !== ".git")
      .flatMap(({ name }) => [join(folder, name), ...foldersUnder(join(folder, name), depth - 1)]);
  } catch {
    // A pattern may name a folder that does not exist yet.
    return [];
  }
}
