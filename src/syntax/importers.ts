import { basename, dirname } from "node:path";
import { addTo } from "../schema/collections.js";
import { entryPointsOf, manifestIn } from "../workspace/manifest.js";
import { looksLikeTest } from "../workspace/test-files.js";
import type { Package } from "../workspace/types.js";
import type { Project } from "./project.js";
import { perObject } from "../workspace/cache.js";
import { withoutExtension } from "../workspace/extensions.js";

/** How many imports away from a file with tools, and how many files in all, its importers are worked out. */
const MOST_LEVELS = 4;
const MOST_IMPORTERS = 300;
const COMMENT_LINE = /^[ \t]*\/\/.*/gm;

export const stemOf = (path: string): string => withoutExtension(basename(path));

const importedStem = (specifier: string): string => (/^[./]+$/.test(specifier) ? "index" : stemOf(specifier));
/** The last parts that an import of the file can have. */
const stemsOf = (path: string): string[] =>
  stemOf(path) === "index" ? ["index", basename(dirname(path))] : [stemOf(path)];

const testsOf = perObject((_pkg: Package, project: Project) => findTests(project));

/** Whether the file looks like a test, fixture or mock, and neither product code nor the manifest leads to it. */
export const isTestFile = (project: Project, path: string): boolean => testsOf(project.pkg, project).has(path);

function findTests(project: Project): Set<string> {
  const { root, manifest, jsonFiles } = project.pkg;
  const sources = project.pkg.allFiles();
  const tests = new Set([...sources, ...jsonFiles].filter((path) => looksLikeTest(root, path)));
  if (tests.size === 0) return tests;

  for (const entry of entryPointsOf(manifestIn(root)))
    tests.delete(project.resolve(manifest ?? root, `./${entry}`) ?? "");
  const stems = new Set([...tests].flatMap(stemsOf));
  const product = sources.filter((path) => !tests.has(path));
  // The loop also visits what it adds.
  for (const from of product) {
    for (const specifier of project.specifiers(from)) {
      const imported = stems.has(importedStem(specifier)) ? project.resolve(from, specifier) : undefined;
      if (imported !== undefined && tests.delete(imported)) product.push(imported);
    }
  }
  return tests;
}

/** Every import in the package by the last part of its path. */
function indexImports(project: Project): Map<string, { from: string; specifier: string }[]> {
  const index = new Map<string, { from: string; specifier: string }[]>();
  for (const from of project.pkg.allFiles()) {
    if (isTestFile(project, from)) continue;
    for (const specifier of project.specifiers(from)) addTo(index, importedStem(specifier), { from, specifier });
  }
  return index;
}

const importsIn = perObject(indexImports);

/** The files that may import this one: the last part of the path fits, whatever it resolves to, and is in no `//` comment. */
export const importsNaming = (project: Project, path: string): string[] =>
  stemsOf(path)
    .flatMap((stem) => importsIn(project).get(stem) ?? [])
    .filter(({ from, specifier }) => project.text(from).replace(COMMENT_LINE, "").includes(specifier))
    .map(({ from }) => from);

/** The package's files that import any of `paths`, directly or not, nearest first. Tests are left out. */
export function importersOf(project: Project, paths: string[]): string[] {
  const index = indexImports(project);
  const found = new Set(paths);
  let level = paths;
  for (let depth = 0; depth < MOST_LEVELS; depth++) {
    const next: string[] = [];
    for (const path of level) {
      for (const { from, specifier } of stemsOf(path).flatMap((stem) => index.get(stem) ?? [])) {
        if (found.has(from) || found.size >= paths.length + MOST_IMPORTERS) continue;
        if (project.resolve(from, specifier) !== path) continue;
        found.add(from);
        next.push(from);
      }
    }
    level = next;
  }
  return [...found].slice(paths.length);
}
