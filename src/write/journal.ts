import { existsSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join, relative, resolve } from "node:path";
import type { FileError } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import { readOptional } from "../workspace/paths.js";
import { readSource } from "../workspace/read.js";
import { discard, isAnotherLiveProcess } from "./staging.js";

// No system call renames several files at once. So a package's changes are noted first, and if the process is killed
// between two renames, the next `fix` takes back those that were made.

interface Journal {
  pid: number;
  /** Their paths are relative to the package. */
  changes: FileChange[];
}

const journalIn = (home: string): string => join(home, ".toolstrict-journal");

/** Where no journal can be written, the renames go ahead without. False where another is in its place. */
export function beginJournal(home: string, changes: FileChange[]): boolean {
  const journal: Journal = {
    pid: process.pid,
    changes: changes.map((change) => ({ ...change, file: relative(home, change.file) })),
  };
  try {
    writeFileSync(journalIn(home), JSON.stringify(journal), { flag: "wx", mode: 0o600 });
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "EEXIST";
  }
}

export const endJournal = (home: string): void => discard(journalIn(home));

/** The error for a package that another `fix` is writing right now. Half written, it is not safe to read or to change. */
export function errorIfBeingWritten(home: string): FileError | undefined {
  const file = journalIn(home);
  // The other run may not have written all of its journal yet.
  const pid = Number(/^\{\s*"pid":\s*([1-9]\d*),/.exec(readOptional(file) ?? "")?.[1]);
  if (!pid || !isAnotherLiveProcess(pid)) return undefined;
  // After a restart, the number belongs to some other program.
  const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  if (writtenAt < Date.now() - uptime() * 1000) return undefined;
  const message = `another \`toolstrict fix\` (process ${pid}) is writing this package, so it was left as it is. Run again once that process has ended.`;
  return { file, message };
}

const isSound = ({ file, before, after }: FileChange): boolean =>
  typeof file === "string" && typeof after === "string" && (before === null || typeof before === "string");

/** The changes that a killed run set out to make, if it left a journal. One that is cut short had none made. */
export function readJournal(home: string): FileChange[] | undefined {
  const text = readOptional(journalIn(home));
  if (text === undefined || errorIfBeingWritten(home)) return undefined;
  try {
    const { changes } = JSON.parse(text) as Journal;
    return changes.every(isSound) ? changes.map((change) => ({ ...change, file: resolve(home, change.file) })) : [];
  } catch {
    return [];
  }
}

/** The changes that were made, if only some were and none of their files has been edited since. */
export function madeInPart(changes: FileChange[]): FileChange[] {
  const texts = changes.map(({ file }) => (existsSync(file) ? readSource(file).text : null));
  const made = changes.filter(({ after }, index) => texts[index] === after);
  const unmade = changes.filter(({ before }, index) => texts[index] === before);
  return unmade.length > 0 && made.length + unmade.length === changes.length ? made : [];
}
