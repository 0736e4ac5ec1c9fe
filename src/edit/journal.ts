import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { FileChange } from "../model/change.js";
import { readSource } from "../workspace/read.js";
import { discard, isAnotherLiveProcess, stagerOf } from "./staging.js";

// No system call renames several files at once. So a package's renames are noted first, and if the process is killed
// between two of them, the next `fix` makes the rest.

const JOURNAL = ".toolstrict-journal";

export interface Rename {
  staged: string;
  target: string;
  from: string | null;
  to: string | null;
}

/** `target` is relative to the package, `staged` is a name beside it, and the texts are digests. */
type Entry = Record<keyof Rename, string>;

const digestOf = (text: string | null | undefined): string =>
  typeof text === "string" ? createHash("sha256").update(text).digest("hex") : "";

const textIn = (file: string): string | undefined => (existsSync(file) ? readSource(file).text : undefined);

/** Gives the function that ends the journal. Where none can be written, the renames go ahead without. */
export function beginJournal(root: string, renames: Rename[]): () => void {
  const file = join(root, JOURNAL);
  const entries = renames.map(({ staged, target, from, to }): Entry => ({
    staged: basename(staged),
    target: relative(root, target),
    from: digestOf(from),
    to: digestOf(to),
  }));
  try {
    writeFileSync(file, JSON.stringify(entries), { flag: "wx" });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return () => {};
  }
  return () => discard(file);
}

function entriesIn(text: string): Entry[] {
  try {
    const entries = JSON.parse(text) as Entry[];
    return entries.every(({ staged, target }) => stagerOf(staged) && typeof target === "string") ? entries : [];
  } catch {
    // A journal that is cut short was followed by no rename.
    return [];
  }
}

/**
 * The changes that a killed run still owed a package, which ends its journal. There are none where it had made none,
 * or where one of its files has been edited or restored since.
 */
export function takeUnfinished(root: string): FileChange[] {
  const text = textIn(join(root, JOURNAL));
  if (text === undefined) return [];
  const entries = entriesIn(text);
  if (entries.some(({ staged }) => isAnotherLiveProcess(stagerOf(staged) as number))) return [];
  discard(join(root, JOURNAL));

  const owed: FileChange[] = [];
  for (const { staged, target, from, to } of entries) {
    const file = resolve(root, target);
    const before = textIn(file) ?? null;
    if (digestOf(before) === to) continue;
    const after = textIn(join(dirname(file), staged));
    if (after === undefined || digestOf(after) !== to || digestOf(before) !== from) return [];
    owed.push({ file, before, after });
  }
  return owed.length < entries.length ? owed : [];
}
