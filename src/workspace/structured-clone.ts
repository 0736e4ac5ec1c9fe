import { dirname } from "node:path";
import { getTsconfig, semver } from "./libraries.js";
import { manifestIn, stringAt } from "./manifest.js";
import type { Package } from "./types.js";

function isDeclared(pkg: Package, file: string): boolean {
  const majorOf = (name: string): number => parseInt(pkg.dependency(name)?.version ?? "", 10);
  let options;
  try {
    options = getTsconfig().getTsconfig(dirname(file))?.config.compilerOptions;
  } catch {
    // A tsconfig that extends one which is not installed may leave out any library.
    return false;
  }
  if (majorOf("@types/node") >= 18 && (options?.types?.includes("node") ?? true)) return true;
  const hasDom = options?.lib?.some((name) => /^(?:dom|webworker)$/i.test(name)) ?? true;
  return hasDom && !(majorOf("typescript") < 5);
}

/** Whether a file can call `structuredClone` on every Node that its package supports, and still compile. */
export function hasStructuredClone(pkg: Package, { path, language }: { path: string; language: string }): boolean {
  const engines = stringAt(manifestIn(pkg.root)?.data, "engines", "node");
  if (engines !== undefined) {
    const { intersects, validRange } = semver();
    if (!validRange(engines) || intersects(engines, "<17.0.0")) return false;
  }
  return language !== "ts" || isDeclared(pkg, path);
}
