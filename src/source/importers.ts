import { basename, dirname } from "node:path";
import type { Project } from "./project.js";

const TEST_FILE = /[\\/](?:__tests__|__mocks__|tests?|e2e)[\\/]|[.-](?:test|spec)\.[^.]+$/;
const MOST_LEVELS = 4;
const MOST_IMPORTERS = 300;

const stemOf = (path: string): string => basename(path).replace(/\.[cm]?[jt]sx?$/, "");

export const isTestFile = (project: Project, path: string): boolean =>
  TEST_FILE.test(path.slice(project.pkg.root.length));

/** Every import in the package by the last part of its path. */
function indexImports(project: Project): Map<string, { from: string; specifier: string }[]> {
  const index = new Map<string, { from: string; specifier: string }[]>();
  for (const from of project.pkg.allFiles()) {
    if (isTestFile(project, from)) continue;
    for (const specifier of project.specifiers(from)) {
      const stem = /^[./]+$/.test(specifier) ? "index" : stemOf(specifier);
      const entries = index.get(stem);
      if (entries) entries.push({ from, specifier });
      else index.set(stem, [{ from, specifier }]);
    }
  }
  return index;
}

/** The package's files that import any of `paths`, directly or not, nearest first. Tests are left out. */
export function importersOf(project: Project, paths: string[]): string[] {
  const index = indexImports(project);
  const found = new Set(paths);
  let level = paths;
  for (let depth = 0; depth < MOST_LEVELS; depth++) {
    const next: string[] = [];
    for (const path of level) {
      const stems = stemOf(path) === "index" ? ["index", basename(dirname(path))] : [stemOf(path)];
      for (const { from, specifier } of stems.flatMap((stem) => index.get(stem) ?? [])) {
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
