import { type TypeCheck, gainedErrors, typeErrors } from "../write/typecheck.js";
import { revertChanges, writeChanges } from "../write/write.js";
import type { FileError } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import { uncommittedFiles } from "../workspace/git.js";
import type { Package } from "../workspace/types.js";
import type { FixOptions } from "./options.js";

/** With any error, the package is as it was, or an error says what could not be restored. */
export interface Applied {
  errors?: FileError[];
  warnings?: FileError[];
}

const LISTED_TYPE_ERRORS = 5;

export async function applyChanges(
  pkg: Package,
  changes: FileChange[],
  { roots, force, typecheck }: FixOptions & { roots: string[] },
): Promise<Applied> {
  const dirty = force ? [] : uncommittedFiles(changes.map(({ file }) => file));
  if (dirty.length > 0) {
    const message = `has uncommitted changes, so ${pkg.name} was left as it is. Commit or stash them, or pass --force.`;
    return { errors: dirty.map((file) => ({ file, message })) };
  }
  if (!typecheck) return { errors: writeChanges(changes, { roots, home: pkg.root }) };

  const before = await typeErrors(pkg);
  if (before.status === "no-typescript" || before.status === "failed") {
    return { errors: [about(pkg, `was left as it is, because --typecheck cannot run: ${before.reason}`)] };
  }
  const errors = writeChanges(changes, { roots, home: pkg.root });
  if (errors.length > 0) return { errors };

  const after = before.status === "checked" ? await typeErrors(pkg) : before;
  const regressions = regressionsOf(pkg, before, after);
  if (regressions.length > 0) return { errors: [...regressions, ...revertChanges(changes)] };
  return after.status === "checked"
    ? {}
    : { warnings: [about(pkg, `was changed without a type check: ${after.reason}`)] };
}

function regressionsOf(pkg: Package, before: TypeCheck, after: TypeCheck): FileError[] {
  if (after.status === "failed") return [about(pkg, `had its change taken back: ${after.reason}`)];
  return gainedErrors(before, after)
    .slice(0, LISTED_TYPE_ERRORS)
    .map(({ file, line, code, message }) => ({
      file,
      message: `The change to ${pkg.name} was taken back, because tsc found ${code} on line ${line} of the result: ${message}`,
    }));
}

export function about({ name, manifest, root }: Package, words: string): FileError {
  return { file: manifest ?? root, message: `${name} ${words}` };
}
