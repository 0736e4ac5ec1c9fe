import { basename, dirname } from "node:path";
import type { Project } from "./project.js";

const TEST_FILE = /[\\/](?:__tests__|__mocks__|tests?|e2e)[\\/]|[.-](?:test|spec)\.[^.]+$/;
const MOST_LEVELS = 4;
const MOST_IMPORTERS = 300;

const stemOf = (path: string): string => basename(path).replace(/\.[cm]?[jt]sx?$/, "");

export const isTestFile = (project: Project, path: string): boolean =>
  TEST_FILE.test(path.slice(project.pkg.root.length));

interface Import {
  from: string;
  specifier: string;
}

/** The package's imports that may mean a file of one of these stems, by stem. */
function importsOf(project: Project, stems: string[]): Map<string, Import[]> {
  const index = new Map(stems.map((stem): [string, Import[]] => [stem, []]));
  for (const from of project.pkg.allFiles()) {
    for (const specifier of project.specifiers(from)) {
      const imports = index.get(/^[./]+$/.test(specifier) ? "index" : stemOf(specifier));
      if (imports && !isTestFile(project, from)) imports.push({ from, specifier });
    }
  }
  return index;
}

const stemsOf = (path: string): string[] =>
  stemOf(path) === "index" ? ["index", basename(dirname(path))] : [stemOf(path)];

/** The package's files that import any of `paths`, directly or not, nearest first. Tests are left out. */
export function importersOf(project: Project, paths: string[]): string[] {
  const found = new Set(paths);
  let level = paths;
  for (let depth = 0; depth < MOST_LEVELS && level.length > 0; depth++) {
    const index = importsOf(project, level.flatMap(stemsOf));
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
