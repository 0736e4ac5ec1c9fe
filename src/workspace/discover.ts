import { type Stats, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { withoutBuildOutput } from "./build-output.js";
import { beginRun, cached, once } from "./cache.js";
import { dependencyOf, siblingOf } from "./dependency.js";
import { leaveOutByName } from "./left-out.js";
import { managerOf } from "./lockfile.js";
import { type Manifest, manifestIn, ownerOf, stringAt } from "./manifest.js";
import { causeOf, realPath } from "./paths.js";
import { changedPackages, excludedBy, filterPackages } from "./select.js";
import type { Dependency, FileError, Package } from "./types.js";
import { UsageError } from "./usage-error.js";
import { kindOf, walkFolders } from "./walk.js";

interface DiscoverOptions {
  cwd: string;
  /** Files and folders, relative to `cwd`. None means `cwd` itself. */
  paths: string[];
  filter?: string[];
  exclude?: string[];
  since?: string;
  includeTests?: boolean;
}

interface Discovery {
  packages: Package[];
  /** How many files lie in packages that were left out whole, as fixtures. */
  fixtureFiles: number;
  errors: FileError[];
}

type Facts = Pick<Package, "name" | "root" | "manifest" | "type" | "files" | "jsonFiles" | "leftOut" | "readOnly">;

/** A package in a form that can be sent to another thread. */
export interface PackageData {
  facts: Facts;
  allFiles: string[];
}

/** What the given paths hold of one package, before anything is excluded. */
interface Group {
  root: string;
  manifest: Manifest | undefined;
  sources: string[];
  json: string[];
  /** Whether the walk began at or above the root, so that `sources` is all there is. */
  isWhole: boolean;
}

/** Finds the files under `paths` and groups them by package. Paths come back with links in them resolved. */
export function discover(options: DiscoverOptions): Discovery {
  beginRun();
  const cwd = realPath(resolve(options.cwd));
  const paths = options.paths.length > 0 ? options.paths : ["."];
  const { groups, named, errors } = collect(cwd, paths);

  const isExcluded = excludedBy(cwd, options.exclude ?? []);
  let packages = groups
    .map((group) => createPackage(group, isExcluded))
    .filter((pkg) => pkg.files.length + pkg.jsonFiles.length > 0)
    .sort((a, b) => (a.root < b.root ? -1 : 1));
  const unlisted = errors.filter((error) => !isExcluded(error.file));
  if (packages.length === 0 && unlisted.length === 0) {
    const wasExcluded = groups.some((group) => group.sources.length + group.json.length > 0);
    const where = paths.join(", ");
    throw new UsageError(
      wasExcluded
        ? `Every source file in ${where} is excluded`
        : `No source file (JavaScript, TypeScript or JSON) in ${where}`,
    );
  }

  const fixtures = options.includeTests ? new Set<Package>() : leaveOutByName(packages, named);
  if (options.filter?.length) packages = filterPackages(packages, cwd, options.filter);
  if (options.since !== undefined) packages = changedPackages(packages, options.since);
  const fixtureFiles = packages.reduce((sum, pkg) => sum + (fixtures.has(pkg) ? pkg.leftOut.size : 0), 0);
  packages = packages.filter((pkg) => !fixtures.has(pkg));
  return { packages, fixtureFiles, errors: [...unlisted, ...packages.flatMap(manifestErrors)] };
}

/** The package around one source file, which need not be on disk, with that file alone asked about. */
export function packageOfFile(path: string): { pkg: Package; file: string } {
  beginRun();
  const file = realPath(path);
  const manifest = ownerOf(dirname(file));
  const group = { root: manifest?.root ?? dirname(file), manifest, sources: [file], json: [], isWhole: false };
  return { pkg: createPackage(group, () => false), file };
}

/** A whole package of the workspace, whether or not the run was asked about it. */
export function packageAt(root: string): Package {
  const group: Group = { root, manifest: manifestIn(root), sources: [], json: [], isWhole: true };
  return createPackage({ ...group, sources: sourcesOf(group) }, () => false);
}

function collect(cwd: string, paths: string[]): { groups: Group[]; named: Set<string>; errors: FileError[] } {
  const named = paths.map((path) => ({ stats: statNamed(cwd, path), path: realPath(resolve(cwd, path)) }));
  const tree = walkFolders(named.filter(({ stats }) => stats.isDirectory()).map(({ path }) => path));

  const groups = new Map<string, Group>();
  const groupOf = (manifest: Manifest | undefined, start: string): Group => {
    const root = manifest?.root ?? start;
    const group = groups.get(root) ?? { root, manifest, sources: [], json: [], isWhole: false };
    groups.set(root, group);
    return group;
  };

  const starts = new Set(named.map(({ path }) => path));
  for (const folder of withoutBuildOutput(tree, starts)) {
    const group = groupOf(folder.owner, folder.start);
    group.isWhole ||= folder.path === group.root;
    for (const file of folder.sources) group.sources.push(file);
    for (const file of folder.json) group.json.push(file);
  }
  for (const { path } of named.filter(({ stats }) => stats.isFile())) {
    const kind = kindOf(basename(path));
    const folder = dirname(path);
    if (kind) groupOf(ownerOf(folder), tree.folders.get(folder)?.start ?? folder)[kind].push(path);
  }
  return { groups: [...groups.values()], named: starts, errors: tree.errors };
}

function statNamed(cwd: string, path: string): Stats {
  try {
    return statSync(resolve(cwd, path));
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}`);
  }
}

function createPackage(group: Group, isExcluded: (path: string) => boolean): Package {
  const { root, manifest } = group;
  const asked = (files: string[]): string[] => [...new Set(files)].filter((file) => !isExcluded(file)).sort();
  const facts: Facts = {
    name: stringAt(manifest?.data, "name") || basename(root),
    root,
    manifest: manifest?.file,
    type: manifest?.data.type === "module" ? "module" : "commonjs",
    files: asked(group.sources),
    jsonFiles: asked(group.json),
    leftOut: new Map(),
    readOnly: [],
  };
  const allFiles = once(() => [...new Set([...group.sources, ...(group.isWhole ? [] : sourcesOf(group))])].sort());
  return withLookups(facts, allFiles);
}

export function dataOf(pkg: Package): PackageData {
  const { name, root, manifest, type, files, jsonFiles, leftOut, readOnly } = pkg;
  return { facts: { name, root, manifest, type, files, jsonFiles, leftOut, readOnly }, allFiles: pkg.allFiles() };
}

export function packageFrom({ facts, allFiles }: PackageData): Package {
  return withLookups(facts, () => allFiles);
}

function withLookups(facts: Facts, allFiles: Package["allFiles"]): Package {
  const { root } = facts;
  const dependencies = new Map<string, Dependency | undefined>();
  return {
    ...facts,
    get manager() {
      return managerOf(root);
    },
    allFiles,
    dependency: (name) => cached(dependencies, name, () => dependencyOf(root, name)),
    sibling: (name) => siblingOf(root, name),
  };
}

/** A lone file with no manifest may lie anywhere, such as in a home folder, so only its neighbours count. */
function sourcesOf({ root, manifest }: Group): string[] {
  const tree = walkFolders([root], (folder) => manifest !== undefined && folder.owner?.root === root);
  return withoutBuildOutput(tree, new Set()).flatMap((folder) => folder.sources);
}

function manifestErrors(pkg: Package): FileError[] {
  const manifest = manifestIn(pkg.root);
  return manifest?.error ? [{ file: manifest.file, message: manifest.error }] : [];
}
