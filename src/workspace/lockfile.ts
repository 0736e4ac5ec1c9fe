import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { perRun } from "./cache.js";
import { jsonc } from "./libraries.js";
import { DEPENDENCY_FIELDS, keysAt, manifestIn, stringAt, stringsAt } from "./manifest.js";
import { parentInProject } from "./monorepo.js";
import { readOptional, relativePosix } from "./paths.js";
import type { PackageManager } from "./types.js";

const LOCKFILES: Record<string, PackageManager> = {
  "pnpm-lock.yaml": "pnpm",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "yarn.lock": "yarn",
  "npm-shrinkwrap.json": "npm",
  "package-lock.json": "npm",
};

interface Importer {
  /** Its folder, relative to the lockfile; empty for the root. */
  path: string;
  name: string | undefined;
}

interface Lockfile {
  /** The version that `importer` gets, where it asks for `spec`. */
  resolve(importer: Importer, name: string, spec: string | undefined): string | undefined;
  /** Each package with every version of it, whoever asks for them. */
  copies: Map<string, Set<string>>;
}

function statedManager(folder: string): PackageManager | undefined {
  const stated = stringAt(manifestIn(folder)?.data, "packageManager")?.split("@")[0];
  return Object.values(LOCKFILES).find((manager) => manager === stated);
}

const lockfileIn = perRun((folder): string | undefined => {
  const present = Object.keys(LOCKFILES).filter((name) => existsSync(join(folder, name)));
  const name = present.find((candidate) => LOCKFILES[candidate] === statedManager(folder)) ?? present[0];
  return name && join(folder, name);
});

const nearestLockfile = perRun((folder): string | undefined => {
  const parent = parentInProject(folder);
  return lockfileIn(folder) ?? (parent && nearestLockfile(parent));
});

export const managerOf = perRun((folder): PackageManager => {
  const manager = statedManager(folder) ?? LOCKFILES[basename(lockfileIn(folder) ?? "")];
  if (manager) return manager;
  if (existsSync(join(folder, "pnpm-workspace.yaml"))) return "pnpm";
  if (existsSync(join(folder, ".yarnrc.yml"))) return "yarn";
  const parent = parentInProject(folder);
  return parent === undefined ? "npm" : managerOf(parent);
});

const readLockfile = perRun((file): Lockfile => {
  const parse = { npm: parseNpm, pnpm: parsePnpm, yarn: parseYarn, bun: parseBun }[LOCKFILES[basename(file)] ?? "npm"];
  return parse(file.endsWith(".lockb") ? "" : (readOptional(file) ?? "").replaceAll("\r\n", "\n"));
});

export function lockedVersion(root: string, name: string, spec: string | undefined): string | undefined {
  const file = nearestLockfile(root);
  if (file === undefined) return undefined;
  const importer = { path: relativePosix(dirname(file), root), name: stringAt(manifestIn(root)?.data, "name") };
  return readLockfile(file).resolve(importer, name, spec);
}

export function lockedCopies(root: string, name: string): string[] {
  const file = nearestLockfile(root);
  return file === undefined ? [] : [...(readLockfile(file).copies.get(name) ?? [])];
}

/** The version in `1.2.3`, `name@1.2.3`, `/name/1.2.3` or `1.2.3(peer@4.5.6)`. */
function versionIn(text: string | undefined): string | undefined {
  return text?.match(/(?:^|[@/])(\d+\.\d+\.\d+(?:-[\w.]+?)?)(?=$|[(_+])/)?.[1];
}

function addCopy(copies: Lockfile["copies"], name: string, version: string | undefined): void {
  if (version !== undefined) copies.set(name, (copies.get(name) ?? new Set<string>()).add(version));
}

function unquoted(text: string): string {
  return text.replace(/^["']|["']$/g, "");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return jsonc().parse(text);
  }
}

function parseNpm(text: string): Lockfile {
  const data = parseJson(text);
  const copies: Lockfile["copies"] = new Map();
  for (const path of keysAt(data, "packages")) {
    addCopy(copies, path.replace(/^.*node_modules\//, ""), versionIn(stringAt(data, "packages", path, "version")));
  }
  return {
    copies,
    resolve(importer, name) {
      const steps = importer.path.split("/").filter(Boolean);
      for (let depth = steps.length; depth >= 0; depth--) {
        const path = [...steps.slice(0, depth), "node_modules", name].join("/");
        const version = stringAt(data, "packages", path, "version");
        if (version !== undefined) return versionIn(version);
      }
      return versionIn(stringAt(data, "dependencies", name, "version"));
    },
  };
}

function parseBun(text: string): Lockfile {
  const data = parseJson(text);
  const entry = (key: string): string | undefined => stringsAt(data, "packages", key)?.[0];
  const copies: Lockfile["copies"] = new Map();
  for (const id of keysAt(data, "packages").map(entry)) {
    if (id) addCopy(copies, id.slice(0, id.indexOf("@", 1)), versionIn(id));
  }
  return { copies, resolve: (importer, name) => versionIn(entry(`${importer.name}/${name}`) ?? entry(name)) };
}

/** Classic and berry alike: a line of descriptors, then an indented version. */
function parseYarn(text: string): Lockfile {
  const versions = new Map<string, string>();
  const copies: Lockfile["copies"] = new Map();
  for (const [, head = "", found] of text.matchAll(/^([^\s#].*):\n(?: .*\n)*? {2}version:? "?([^"\n]+)/gm)) {
    const version = versionIn(found);
    if (version === undefined || head.includes("@workspace:")) continue;
    for (const descriptor of head.split(", ").map(unquoted)) {
      versions.set(descriptor, version);
      addCopy(copies, descriptor.slice(0, descriptor.indexOf("@", 1)), version);
    }
  }
  return { copies, resolve: (_, name, spec) => versions.get(`${name}@${spec}`) ?? versions.get(`${name}@npm:${spec}`) };
}

/** Read line by line: pnpm writes a fixed layout, and a YAML parser needs seconds for a large lockfile. */
function parsePnpm(text: string): Lockfile {
  const versions = new Map<string, string>();
  const copies: Lockfile["copies"] = new Map();
  const keys: string[] = [];
  for (const [, indent = "", key = "", value] of text.matchAll(/^( *)(\S.*?):(?: (.*))?$/gm)) {
    keys.length = indent.length >> 1;
    keys.push(unquoted(key));
    if (keys[0] === "packages" && keys.length === 2) {
      addCopy(copies, /^\/?((?:@[^/]+\/)?[^@/]+)/.exec(unquoted(key))?.[1] ?? "", versionIn(unquoted(key)));
    }
    // Older lockfiles of a single project have no `importers`, and the oldest no `version` key.
    const [importer, field, name, leaf = "version"] = keys[0] === "importers" ? keys.slice(1) : [".", ...keys];
    if (value === undefined || leaf !== "version" || !DEPENDENCY_FIELDS.includes(field ?? "")) continue;
    const version = versionIn(unquoted(value));
    if (version !== undefined) versions.set(`${importer}\0${name}`, version);
  }
  return { copies, resolve: (importer, name) => versions.get(`${importer.path || "."}\0${name}`) };
}
