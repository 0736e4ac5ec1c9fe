import { dirname, isAbsolute, sep } from "node:path";
import { closure } from "../schema/collections.js";
import { someOf } from "../schema/wording.js";
import { filesChangedSince, repositoryOf } from "./git.js";
import { picomatch } from "./libraries.js";
import { manifestIn, ownerOf, stringAt } from "./manifest.js";
import { dependentsAmong, membersAround } from "./monorepo.js";
import { ancestors, isInside, relativePosix } from "./paths.js";
import type { Package } from "./types.js";
import { UsageError } from "./usage-error.js";

function tidy(cwd: string, pattern: string): string {
  return (isAbsolute(pattern) ? relativePosix(cwd, pattern) : pattern.replace(/^\.\/|\/+$/g, "")) || ".";
}

/** A backslash parts folders on every system, as a config is shared. In `\[id\]` it may be an escape, so both count. */
function readingsOf(pattern: string): string[] {
  const withSlashes = pattern.replaceAll("\\", "/");
  return /\\[[\](){}!+@]/.test(pattern) ? [withSlashes, pattern] : [withSlashes];
}

/** A pattern with no slash matches a name at any depth; any other is relative to `cwd`. A folder takes its files along. */
export function excludedBy(cwd: string, patterns: string[]): (path: string) => boolean {
  const globs = patterns
    .filter(Boolean)
    .flatMap(readingsOf)
    .map((pattern) => (/^[^/]+\/?$/.test(pattern) ? `**/${tidy(cwd, pattern)}` : tidy(cwd, pattern)));
  if (globs.length === 0) return () => false;
  const compile = (list: string[]): ((path: string) => boolean) =>
    picomatch()(
      list.flatMap((glob) => [glob, `${glob}/**`]),
      { dot: true, nonegate: true },
    );
  const matches = compile(globs);
  const matchesAnywhere = compile(globs.filter((glob) => glob.startsWith("**/")));

  return (path) => {
    if (sep === "/" && path.startsWith(`${cwd}/`)) return matches(path.slice(cwd.length + 1));
    const relative = relativePosix(cwd, path);
    return matches(relative) || matchesAnywhere(relative.replace(/^(?:\.\.\/)+/, ""));
  };
}

/** Keeps the packages whose name or folder a pattern matches, less those that a `!pattern` matches. */
export function filterPackages(packages: Package[], cwd: string, patterns: string[]): Package[] {
  const matching = (pattern: string): Package[] => {
    const globs = readingsOf(pattern).map((reading) => tidy(cwd, reading));
    const matches = picomatch()(globs, { dot: true });
    const found = packages.filter(({ name, root }) =>
      [name, name.replace(/^@[^/]+\//, ""), relativePosix(cwd, root) || "."].some((label) => matches(label)),
    );
    if (found.length > 0) return found;
    const names = packages.map(({ name }) => name);
    throw new UsageError(
      `--filter "${pattern}" matches no package's name or folder. The packages are: ${someOf(names, 8)}`,
    );
  };

  const wanted = patterns.filter((pattern) => !pattern.startsWith("!"));
  const kept = new Set(wanted.length > 0 ? wanted.flatMap(matching) : packages);
  for (const pattern of patterns.filter((candidate) => candidate.startsWith("!"))) {
    for (const pkg of matching(pattern.slice(1))) kept.delete(pkg);
  }
  if (kept.size === 0) throw new UsageError("--filter leaves no package");
  return packages.filter((pkg) => kept.has(pkg));
}

/** Keeps the packages with a file that changed since `ref`, and those that depend on one that has. */
export function changedPackages(packages: Package[], ref: string): Package[] {
  const repositories = new Set(packages.map((pkg) => repositoryOf(pkg.root)));
  if (repositories.has(undefined)) throw new UsageError("--since works only inside a git repository");
  // A submodule does not know the refs of the repository around it, which reports it as one changed path.
  const all = [...repositories].filter((repository) => repository !== undefined);
  const outermost = all.filter((inner) => !all.some((outer) => outer !== inner && isInside(outer, inner)));
  const changed = outermost.flatMap((repository) => filesChangedSince(repository, ref));

  const roots = new Set<string>();
  for (const file of changed) {
    const owner = ownerOf(dirname(file));
    for (const root of owner ? [owner.root] : ancestors(dirname(file))) roots.add(root);
    if (repositories.has(file)) for (const pkg of packages) if (isInside(file, pkg.root)) roots.add(pkg.root);
  }

  // The way to a changed package may lead through one that was not asked about, so the whole workspace counts.
  const members = [...new Set(packages.map(({ root }) => membersAround(root)))].flatMap((one) => [...one.values()]);
  const dependents = dependentsAmong([...packages.flatMap(({ root }) => manifestIn(root) ?? []), ...members]);
  const affected = closure(roots, (root) => dependents.get(stringAt(manifestIn(root)?.data, "name") ?? "") ?? []);
  return packages.filter((pkg) => affected.has(pkg.root));
}
