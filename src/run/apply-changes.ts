import type { FileError } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import { uncommittedFiles } from "../workspace/git.js";
import type { Package } from "../workspace/types.js";
import { interruptible } from "../write/signals.js";
import { revertChanges, writeChanges } from "../write/write.js";
import { about, type ProjectCheck, type Verdict } from "./project-checks.js";

interface ApplyOptions {
  /** The paths that the user gave. */
  roots: string[];
  force?: boolean;
  checks: ProjectCheck[];
}

/**
 * Writes a package's changes. Each check runs before and after, and a change that makes one fail is taken back.
 * With any error, the package is as it was, or an error says what could not be restored.
 */
export async function applyChanges(pkg: Package, changes: FileChange[], options: ApplyOptions): Promise<Verdict> {
  const { roots, force, checks } = options;
  const dirty = force ? [] : uncommittedFiles(changes.map(({ file }) => file));
  if (dirty.length > 0) {
    const message = `has uncommitted changes, so ${pkg.name} was left as it is. Commit or stash them, or pass --force.`;
    return { errors: dirty.map((file) => ({ file, message })) };
  }
  const write = (): FileError[] => writeChanges(changes, { roots, home: pkg.root });
  if (checks.length === 0) return { errors: write() };

  return interruptible(async (signal) => {
    const started: Awaited<ReturnType<ProjectCheck>>[] = [];
    for (const check of checks) {
      const before = await check(pkg, signal);
      if (signal.aborted) return { errors: [about(pkg, "was left as it is, because the run was interrupted.")] };
      if (before.errors?.length) return { errors: before.errors };
      started.push(before);
    }
    const errors = write();
    if (errors.length > 0) return { errors };

    const warnings: FileError[] = [];
    for (const before of started) {
      const after = (await before.again?.(changes)) ?? before;
      if (signal.aborted) return takeBack(pkg, changes, [about(pkg, "had its change taken back on an interrupt.")]);
      if (after.errors?.length) return takeBack(pkg, changes, after.errors);
      warnings.push(...(after.warnings ?? []));
    }
    return { warnings };
  });
}

function takeBack(pkg: Package, changes: FileChange[], reasons: FileError[]): Verdict {
  const failures = revertChanges(changes);
  if (failures.length === 0) return { errors: reasons };
  const words = "failed a check after its change, which could not be taken back. Restore its files with git.";
  return { errors: [about(pkg, words, reasons[0]?.output ?? []), ...failures] };
}
