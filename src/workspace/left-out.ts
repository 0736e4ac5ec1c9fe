import { dirname } from "node:path";
import { isMarkedGenerated } from "./attributes.js";
import { bundlesOf } from "./build-output.js";
import { ancestors, isInside } from "./paths.js";
import { isTestFolder, looksLikeTest } from "./test-files.js";
import type { LeftOutKind, Package } from "./types.js";

const filesOf = (pkg: Package): string[] => [...pkg.files, ...pkg.jsonFiles];

/**
 * Notes what looks like a test, is marked as generated or is a bundle in each package's `leftOut`, unless the user named it.
 * Gives the packages that are fixtures as a whole, such as `test/apps/shop`.
 */
export function leaveOutByName(packages: Package[], named: ReadonlySet<string>): Set<Package> {
  const namedPathOf = (path: string): string | undefined => ancestors(path).find((above) => named.has(above));
  const fixtures = new Set(
    packages.filter(({ root }) => {
      // The package's own folder may be called anything, and so may those above the path that was given.
      const given = namedPathOf(root);
      const isReachedInto = [...named].some((path) => isInside(root, path));
      return given !== undefined && !isReachedInto && isTestFolder(given, dirname(root));
    }),
  );

  const kindOf = (pkg: Package, file: string): LeftOutKind | undefined => {
    if (fixtures.has(pkg)) return "test";
    if (isMarkedGenerated(file)) return "generated";
    if (!looksLikeTest(pkg.root, file)) return undefined;
    const given = namedPathOf(file) ?? pkg.root;
    return isInside(pkg.root, given) && isTestFolder(pkg.root, given) ? undefined : "test";
  };
  for (const pkg of packages) {
    const bundles = bundlesOf(pkg);
    for (const file of filesOf(pkg)) {
      const kind = kindOf(pkg, file) ?? (bundles.includes(file) ? "generated" : undefined);
      if (kind) pkg.leftOut.set(file, kind);
    }
  }

  // Whoever names a file, or a folder with nothing else in it, means these files.
  for (const path of named) {
    const around = packages.filter(({ root }) => isInside(path, root) || isInside(root, path));
    if (around.every(({ leftOut }) => leftOut.size === 0)) continue;
    const holds = (list: "files" | "jsonFiles", isWanted: (pkg: Package, file: string) => boolean): boolean =>
      around.some((pkg) => pkg[list].some((file) => isInside(path, file) && isWanted(pkg, file)));
    const deciding = holds("files", () => true) ? "files" : "jsonFiles";
    if (holds(deciding, (pkg, file) => !pkg.leftOut.has(file))) continue;
    for (const pkg of around) {
      fixtures.delete(pkg);
      for (const file of pkg.leftOut.keys()) if (isInside(path, file)) pkg.leftOut.delete(file);
    }
  }
  return fixtures;
}
