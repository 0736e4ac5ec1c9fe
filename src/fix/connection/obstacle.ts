import { join } from "node:path";
import { GUARD_DEPENDENCY } from "../../generated/connection/stamp.js";
import type { Server } from "../../model/server.js";
import { isTestFile } from "../../syntax/importers.js";
import type { Project } from "../../syntax/project.js";
import { isRegistrySpecifier } from "../../syntax/specifiers.js";
import { denoConfigOf } from "../../workspace/deno.js";
import { manifestIn } from "../../workspace/manifest.js";
import { readOptional } from "../../workspace/paths.js";

/** Whether the run was asked about all of the package, so that a tool which it did not see is not there. */
export const seesWholePackage = (project: Project): boolean =>
  project.pkg.allFiles().every((path) => project.isSelected(path) || isTestFile(project, path));

/** Why `fix` cannot give a server the guard, as a clause. */
export function obstacleToGuard(project: Project, { at, target, guard }: Server): string | undefined {
  const { pkg } = project;
  if (guard) return guard.state === "doubtful" ? "the guard that is there cannot be relied on" : undefined;
  if (target === "none") return "the function that is handed the server is not in sight, so it cannot be guarded";
  if (!project.isSelected(at.file.path)) return "a server is made in a file outside this run, so it cannot be guarded";
  if (pkg.manifest && manifestIn(pkg.root)?.error) return "package.json cannot be read, so the guard cannot be added";
  const isMapped = (name: string): boolean => !!readOptional(join(pkg.root, name))?.includes(GUARD_DEPENDENCY.name);
  const isDeno = project.specifiers(at.file.path).some(isRegistrySpecifier);
  return isDeno && !denoConfigOf(pkg) && !["deno.json", "deno.jsonc", "package.json"].some(isMapped)
    ? `the guard imports ${GUARD_DEPENDENCY.name}, which the imports of deno.json lack`
    : undefined;
}
