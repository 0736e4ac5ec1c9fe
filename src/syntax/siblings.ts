import { isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { once, perRun } from "../workspace/cache.js";
import { isBehindLink } from "../workspace/links.js";
import { manifestIn, ownerOf, specOf } from "../workspace/manifest.js";
import { dependentsAround } from "../workspace/monorepo.js";
import { isInside } from "../workspace/paths.js";
import { readSource } from "../workspace/read.js";
import type { Package } from "../workspace/types.js";
import { isTestFile } from "./importers.js";
import type { Project } from "./project.js";
import { loadedBy, nodeSpecifier, packageNameOf } from "./specifiers.js";

/** The files of other packages in the workspace that a package's tools may pass through. */
export interface SiblingCode {
  /** Those that pass the prefilter. */
  candidates: string[];
  /** The package's own files that lead to any of them, each with the first import that does. */
  importers: Map<string, string>;
  /** Whether the package, or the code that it leads to, imports a module whose name matches. */
  imports(module: RegExp): boolean;
}

interface Prefilter {
  /** Whether a file's text speaks of tools at all. */
  hasKeyword(text: string): boolean;
  passes(text: string): boolean;
}

/** What is needed of a sibling's file. Many packages import the same ones, so it is kept for the run. */
interface SiblingFile {
  isCandidate: boolean;
  specifiers: string[];
  imports: string[];
}

const siblingFiles = perRun(() => new Map<string, SiblingFile>());

export const packageRootOf = (path: string): string | undefined => ownerOf(dirname(path))?.root;

export function isInOtherPackage({ root, manifest }: Package, path: string): boolean {
  const owner = packageRootOf(path);
  return manifest !== undefined && owner !== undefined && owner !== root;
}

/** Whether another package of the workspace depends on this one. */
export const hasDependents = ({ root, name }: Package): boolean =>
  dependentsAround(root, name).some((dependent) => dependent !== root);

/** Tells most imports from those of a sibling without resolving them, which would take long in a large package. */
function mayLeavePackage(project: Project, from: string, specifier: string, prefilter: Prefilter): boolean {
  const { pkg } = project;
  if (specifier.startsWith(".")) {
    const path = resolve(dirname(from), specifier);
    return !isInside(pkg.root, path) || isBehindLink(pkg.root, path);
  }
  if (isBuiltin(specifier)) return false;
  const name = packageNameOf(specifier);
  if (pkg.sibling(name) !== undefined) return true;
  // What the manifest does not list may be an alias in the tsconfig's `paths`.
  return (
    specOf(manifestIn(pkg.root), name) === undefined &&
    !project.isRuledOut(from) &&
    prefilter.hasKeyword(project.text(from))
  );
}

function readSibling(project: Project, path: string, prefilter: Prefilter): SiblingFile {
  const known = siblingFiles("");
  let file = known.get(path);
  if (!file) {
    const { text } = readSource(path);
    const specifiers = loadedBy(text);
    const imports = specifiers.flatMap((specifier) => project.resolve(path, specifier) ?? []);
    known.set(path, (file = { isCandidate: prefilter.passes(text), specifiers, imports }));
  }
  return file;
}

/** Follows the package's imports into its siblings, and theirs in turn, by text alone. */
export function siblingCodeOf(project: Project, prefilter: Prefilter): SiblingCode {
  const { pkg } = project;
  const candidatesByEntry = new Map<string, string[]>();
  const allReached = new Set<string>();
  const candidatesFrom = (entry: string): string[] => {
    let candidates = candidatesByEntry.get(entry);
    if (candidates) return candidates;
    const reached = new Set([entry]);
    for (const path of reached) {
      allReached.add(path);
      for (const next of readSibling(project, path, prefilter).imports) {
        if (isInOtherPackage(pkg, next)) reached.add(next);
      }
    }
    candidates = [...reached].filter((path) => readSibling(project, path, prefilter).isCandidate);
    candidatesByEntry.set(entry, candidates);
    return candidates;
  };

  const importers = new Map<string, string>();
  for (const from of pkg.manifest === undefined ? [] : pkg.files) {
    for (const specifier of project.specifiers(from)) {
      const entry = mayLeavePackage(project, from, specifier, prefilter) ? project.resolve(from, specifier) : undefined;
      if (entry === undefined || !isInOtherPackage(pkg, entry) || isTestFile(project, from)) continue;
      if (candidatesFrom(entry).length > 0 && !importers.has(from)) importers.set(from, specifier);
    }
  }
  const modules = once(() => {
    const ofSiblings = [...allReached].flatMap((path) => readSibling(project, path, prefilter).specifiers);
    const own = pkg.allFiles().flatMap((path) => project.specifiers(path));
    return [...new Set([...own, ...ofSiblings])].map(nodeSpecifier);
  });
  return {
    candidates: [...new Set([...candidatesByEntry.values()].flat())],
    importers,
    imports: (module) => modules().some((name) => module.test(name)),
  };
}
