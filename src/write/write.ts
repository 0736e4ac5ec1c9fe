import { isUtf8 } from "node:buffer";
import { accessSync, constants, lstatSync, readFileSync, renameSync, statSync, unlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { FileError } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import { causeOf, isInside, realPath } from "../workspace/paths.js";
import { beginJournal, endJournal, errorIfBeingWritten } from "./journal.js";
import { retryWhileLocked } from "./locked-files.js";
import { uninterrupted } from "./signals.js";
import { discard, publishNew, stage, sweep } from "./staging.js";
import { inWriteOrder } from "./write-order.js";

/** Takes a file from one text to another, where null is no file. */
interface Step {
  file: string;
  /** `file` with links resolved, so that a link is written through and stays a link. */
  target: string;
  from: string | null;
  to: string | null;
}

interface WriteOptions {
  /** The paths that the user gave. */
  roots: string[];
  /** The package's folder, for the journal. */
  home?: string;
}

/** Writes one package's changes, all or none. No errors means success. */
export function writeChanges(changes: FileChange[], { roots, home }: WriteOptions): FileError[] {
  const steps = stepsOf(changes);
  const outside = failuresOutside(roots, steps, "was not written");
  const journal = home === undefined ? undefined : { home, changes };
  return outside.length > 0 ? outside : transact(steps, "was not written", journal);
}

/** Takes back what `writeChanges` wrote, all or none. Give `roots` where another run wrote it. */
export function revertChanges(changes: FileChange[], roots?: string[]): FileError[] {
  const steps = undoing(stepsOf(changes));
  const outside = roots ? failuresOutside(roots, steps, "was not restored") : [];
  return outside.length > 0 ? outside : transact(steps, "was not restored");
}

function failuresOutside(given: string[], steps: Step[], outcome: string): FileError[] {
  const roots = given.map((root) => realPath(resolve(root)));
  return failures(steps, outcome, (step) => assertWithin(roots, step));
}

function stepsOf(changes: FileChange[]): Step[] {
  return inWriteOrder(changes.filter(({ before, after }) => before !== after)).map(({ file, before, after }) => ({
    file,
    target: realPath(file),
    from: before,
    to: after,
  }));
}

function undoing(steps: Step[]): Step[] {
  return steps.map((step) => ({ ...step, from: step.to, to: step.from })).reverse();
}

function transact(steps: Step[], outcome: string, journal?: { home: string; changes: FileChange[] }): FileError[] {
  const refused = failures(steps, outcome, (step) => {
    assertUnchanged(step);
    assertWritable(step);
  });
  if (refused.length > 0) return refused;

  return uninterrupted(() => {
    const isJournalled = journal && steps.length > 1 && beginJournal(journal.home, journal.changes);
    // Another run may have begun to write while this one was planning.
    const busy = journal && !isJournalled && errorIfBeingWritten(journal.home);
    if (busy) return [busy];
    const { done, errors } = perform(steps, outcome);
    // One at a time, since the disk may be full. Stopping at a failure keeps the modules that it imports.
    for (const step of errors.length > 0 ? undoing(done) : []) {
      const undone = perform([step], "was written and could not be restored");
      if (undone.errors.length > 0) return [...errors, ...undone.errors];
    }
    if (isJournalled) endJournal(journal.home);
    return errors;
  });
}

/** Stages every text before any file is touched, then puts them in place one by one until one fails. */
function perform(steps: Step[], outcome: string): { done: Step[]; errors: FileError[] } {
  const staged = new Map<Step, string>();
  const swept = new Set<string>();
  const done: Step[] = [];
  const prepare = (step: Step): void => {
    const folder = dirname(step.target);
    if (!swept.has(folder)) sweep(folder);
    swept.add(folder);
    if (step.to !== null)
      staged.set(step, stage(step.target, step.to, step.from === null ? undefined : statSync(step.target)));
  };
  const commit = (step: Step): void => {
    const source = staged.get(step);
    retryWhileLocked(() => {
      assertUnchanged(step);
      if (source === undefined) unlinkSync(step.target);
      else if (step.from === null) publishNew(source, step.target);
      else renameSync(source, step.target);
    });
    staged.delete(step);
    done.push(step);
  };

  for (const action of [prepare, commit]) {
    for (const step of steps) {
      const errors = failures([step], outcome, action);
      if (errors.length === 0) continue;
      for (const file of staged.values()) discard(file);
      return { done, errors };
    }
  }
  return { done, errors: [] };
}

function failures(steps: Step[], outcome: string, action: (step: Step) => void): FileError[] {
  return steps.flatMap((step) => {
    try {
      action(step);
      return [];
    } catch (error) {
      return [{ file: step.file, message: `${outcome}: ${causeOf(error)}` }];
    }
  });
}

function assertWithin(roots: string[], { file, target }: Step): void {
  if (roots.some((root) => isInside(root, target))) return;
  const folder = dirname(target);
  const isLink = target !== join(realPath(dirname(file)), basename(file));
  const isOwnManifest = basename(target) === "package.json" && roots.some((root) => isInside(folder, root));
  const isBesideNamedFile = roots.some((root) => dirname(root) === folder && statSync(root).isFile());
  if (!isLink && (isOwnManifest || isBesideNamedFile)) return;
  throw new Error(
    target === file ? "it is outside the given paths" : `a link leads out of the given paths, to ${target}`,
  );
}

function assertUnchanged({ target, from }: Step): void {
  const exists = lstatSync(target, { throwIfNoEntry: false }) !== undefined;
  if (from === null) {
    if (exists) throw new Error("a file of that name already exists");
    return;
  }
  if (!exists) throw new Error("it was deleted during the run");
  const bytes = readFileSync(target);
  if (!isUtf8(bytes)) throw new Error("it is not valid UTF-8");
  if (!bytes.equals(Buffer.from(from))) throw new Error("it was edited during the run");
}

/** The mode counts even for root, and even though a rename would get round it. */
function assertWritable({ target, from }: Step): void {
  const isReadOnly = (path: string): boolean => (statSync(path).mode & 0o222) === 0;
  if (isReadOnly(dirname(target))) throw new Error("its folder is read-only");
  if (from === null) return;
  if (isReadOnly(target)) throw new Error("it is read-only");
  accessSync(target, constants.W_OK);
}
