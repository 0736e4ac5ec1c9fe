import { dirname } from "node:path";
import { endJournal, errorIfBeingWritten, madeInPart, readJournal } from "../write/journal.js";
import { sweep } from "../write/staging.js";
import { revertChanges } from "../write/write.js";
import type { Package } from "../workspace/types.js";
import { about, type Verdict } from "./project-checks.js";

/** Takes back the part of a fix that a killed run had written, so that the package is whole before it is read. */
export function recover(pkg: Package, roots: string[]): Verdict {
  const changes = readJournal(pkg.root);
  if (!changes) {
    const busy = errorIfBeingWritten(pkg.root);
    return busy ? { errors: [busy] } : {};
  }
  // A journal is a file like any other, and gets no say over what `fix` could not have written.
  const own = new Set([...pkg.allFiles(), ...pkg.jsonFiles, pkg.manifest]);
  const made = madeInPart(changes);
  const undone = made.every(({ file }) => own.has(file)) ? made : [];

  const errors = revertChanges(undone, roots);
  if (errors.length > 0) {
    const words = "was left partly fixed by a run that was killed. Run `toolstrict fix` on all of it.";
    return { errors: [about(pkg, words), ...errors] };
  }
  for (const { file } of changes) if (own.has(file)) sweep(dirname(file));
  endJournal(pkg.root);
  if (undone.length === 0) return {};

  const removed = undone.filter(({ before }) => before === null).map(({ file }) => file);
  for (const files of [pkg.files, pkg.allFiles()]) {
    for (const file of removed) if (files.includes(file)) files.splice(files.indexOf(file), 1);
  }
  return { warnings: [about(pkg, "was left partly fixed by a run that was killed. That part was taken back first.")] };
}
