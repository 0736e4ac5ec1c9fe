import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { isJsonPath, isScriptPath } from "./extensions.js";
import type { FileError } from "./types.js";
import { ignoredUnder, type IsIgnored } from "./ignored.js";
import { type Manifest, ownerOf } from "./manifest.js";
import { causeOf, isInside, realPath } from "./paths.js";

const DECLARATION = /\.d\.(?:[cm]?ts|[^./\\]+\.ts)$/i;
const TSCONFIG = /^tsconfig(?:[.-].*)?\.json$/;
const PROJECT_JSON = /^(?:package|package-lock|npm-shrinkwrap|[jt]sconfig(?:[.-].*)?)\.json$/;

/** Where a file of this name is kept, if it counts at all. */
export function kindOf(name: string): "sources" | "json" | undefined {
  if (isScriptPath(name)) return DECLARATION.test(name) ? undefined : "sources";
  return isJsonPath(name) && !PROJECT_JSON.test(name) ? "json" : undefined;
}

export interface Folder {
  path: string;
  /** The folder that the walk set out from. */
  start: string;
  owner: Manifest | undefined;
  sources: string[];
  json: string[];
  tsconfigs: string[];
  children: Folder[];
}

export interface Tree {
  /** By real path, so that links lead to no folder twice. */
  folders: Map<string, Folder>;
  errors: FileError[];
}

interface Link {
  path: string;
  parent: Folder;
  isIgnored: IsIgnored;
}

/** Lists the files under `starts`, which are real paths, with one system call a folder and none a file. */
export function walkFolders(starts: string[], shouldEnter: (folder: Folder) => boolean = () => true): Tree {
  const tree: Tree = { folders: new Map(), errors: [] };
  const links: Link[] = [];

  function visit(path: string, real: string, parent: Folder | undefined, inherited: IsIgnored): void {
    if (tree.folders.has(real)) return;
    const entries = list(path, tree.errors);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const owner = parent && !has("package.json") ? parent.owner : ownerOf(path);
    const start = parent?.start ?? path;
    const folder: Folder = { path, start, owner, sources: [], json: [], tsconfigs: [], children: [] };
    if (parent && !shouldEnter(folder)) return;
    tree.folders.set(real, folder);
    parent?.children.push(folder);

    const isIgnored = parent && has(".git") ? ignoredUnder(path) : inherited;
    const prefix = path.endsWith(sep) ? path : path + sep;
    for (const entry of entries) {
      const { name } = entry;
      const child = prefix + name;
      if (entry.isFile()) {
        const kind = kindOf(name) ?? (TSCONFIG.test(name) ? "tsconfigs" : undefined);
        if (kind && !isIgnored(child, false)) folder[kind].push(child);
      } else if (name === "node_modules" || name === ".git" || isIgnored(child, entry.isDirectory())) {
        continue;
      } else if (entry.isDirectory()) {
        visit(child, real === path ? child : join(real, name), folder, isIgnored);
      } else if (entry.isSymbolicLink()) {
        links.push({ path: child, parent: folder, isIgnored });
      }
    }
  }

  // Outer folders go first. An inner one is then walked only if they skipped it.
  for (const start of starts.toSorted()) {
    if (!tree.folders.has(start)) visit(start, start, undefined, ignoredUnder(start));
  }

  // Links come last, so that a file is known by its own name wherever it can be.
  const fileLinks = new Map<string, Link>();
  for (const link of links) {
    const real = realPath(link.path);
    const kind = linkTargetKind(link.path);
    if (real.includes(`${sep}node_modules${sep}`)) continue;
    if (kind === "file" && kindOf(basename(link.path)) && !fileLinks.has(real)) fileLinks.set(real, link);
    if (kind === "folder" && !starts.some((start) => isInside(real, start))) {
      visit(link.path, real, link.parent, link.isIgnored);
    }
  }
  for (const [real, { path, parent }] of fileLinks) {
    const kind = kindOf(basename(path));
    const isListed = tree.folders.has(dirname(real)) && kindOf(basename(real)) !== undefined;
    if (kind && !isListed) parent[kind].push(path);
  }
  return tree;
}

function list(folder: string, errors: FileError[]): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    errors.push({ file: folder, message: `cannot be listed: ${causeOf(error)}` });
    return [];
  }
}

function linkTargetKind(link: string): "file" | "folder" | undefined {
  try {
    const stats = statSync(link);
    if (stats.isDirectory()) return "folder";
    return stats.isFile() ? "file" : undefined;
  } catch {
    // It dangles or loops, so there is nothing behind it.
    return undefined;
  }
}
