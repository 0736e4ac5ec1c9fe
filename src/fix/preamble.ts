import { dirname, join } from "node:path";
import type { SourceFile } from "../syntax/parse.js";
import { perRun } from "../workspace/cache.js";
import { lockedCopies } from "../workspace/lockfile.js";
import { namesInFolder, readOptional } from "../workspace/paths.js";
import { styleOf } from "./text/style.js";

const ESLINT_CONFIG = /^(?:eslint\.config\.[cm]?[jt]s|\.eslintrc(?:\.\w+)?)$/;
const TEST_CONFIG = /^(?:(?:jest|vitest|vite)\.config\.\w+|\.(?:nyc|c8)rc(?:\.\w+)?|package\.json)$/;
const COVERAGE_FLOOR = /coverageThreshold|\bthresholds["']?\s*:|check-?coverage/i;

/** Line comments in a row, or one block comment, at the top of a file. */
const TOP_COMMENT = /^\uFEFF?(?:#!.*\s*)?((?:\/\/.*\r?\n)+|\/\*[^]*?\*\/)/;
const LICENCE_START = /^[\s/*!-]*(?:copyright\b|\(c\)|©|SPDX-|@license|@copyright|licensed\b)/i;

/** Tells whether a folder, or one above it, has such a file. */
function finderOf(isWanted: (name: string, folder: string) => boolean): (folder: string) => boolean {
  const isFound = perRun(
    (folder): boolean =>
      namesInFolder(folder).some((name) => isWanted(name, folder)) ||
      (dirname(folder) !== folder && isFound(dirname(folder))),
  );
  return isFound;
}

const hasEslint = finderOf((name) => ESLINT_CONFIG.test(name));
const hasCoverageFloor = finderOf(
  (name, folder) => TEST_CONFIG.test(name) && COVERAGE_FLOOR.test(readOptional(join(folder, name)) ?? ""),
);

/** House styles contradict one another, as in `type` against `interface`, so no generated code can meet them all. */
function lintLines(folder: string): string[] {
  if (!hasEslint(folder)) return [];
  // A shared config often brings this plugin, which reports a directive that names no rule.
  const excuse =
    lockedCopies(folder, "eslint-plugin-unicorn").length > 0
      ? "/* eslint unicorn/no-abusive-eslint-disable: off */"
      : "/* eslint no-restricted-syntax: [warn, Identifier] -- so that the line above never counts as unused */";
  return ["/* eslint-disable -- generated code keeps its own style */", excuse];
}

/** The project's tests do not cover our code, which could take it under its threshold. */
function coverageLines(folder: string): string[] {
  return hasCoverageFloor(folder) ? ["/* istanbul ignore file -- @preserve */", "/* v8 ignore start */"] : [];
}

/** What a new module needs above its header to pass the project's checks. `importer` is a file of the user's. */
export function preambleFor(module: string, importer: SourceFile): string {
  const { eol } = styleOf(importer);
  const comment = TOP_COMMENT.exec(importer.text)?.[1] ?? "";
  const licence = LICENCE_START.test(comment) ? [comment.trimEnd(), ""] : [];
  const folder = dirname(module);
  return [...licence, ...lintLines(folder), ...coverageLines(folder)].map((line) => line + eol).join("");
}
