import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  linkSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { retryWhileLocked } from "./locked-files.js";

const STAGED_NAME = /^\.toolstrict-(\d+)-\d+\.tmp$/;
let stagedCount = 0;

/** Writes `text` to a hidden file beside `target`, with the mode and owner of the file that it will replace. */
export function stage(target: string, text: string, original: Stats | undefined): string {
  const staged = join(dirname(target), `.toolstrict-${process.pid}-${stagedCount++}.tmp`);
  const descriptor = openSync(staged, "wx", original ? 0o600 : 0o666);
  try {
    writeFileSync(descriptor, text);
    if (original) {
      keepOwner(descriptor, original);
      fchmodSync(descriptor, original.mode & 0o7777);
    }
    // Some file systems report a full disk only now.
    fsyncSync(descriptor);
    return staged;
  } catch (error) {
    discard(staged);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

function keepOwner(descriptor: number, { uid, gid }: Stats): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away.
  }
}

/** Gives a staged file a name that must be free. A hard link checks and creates in one step, where the disk has them. */
export function publishNew(staged: string, target: string): void {
  try {
    linkSync(staged, target);
  } catch (error) {
    if (existsSync(target)) throw error;
    renameSync(staged, target);
  }
  discard(staged);
}

/** Replaces a file of our own, such as a baseline, in one step. */
export function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text);
    retryWhileLocked(() => renameSync(draft, file));
  } finally {
    discard(draft);
  }
}

export function discard(staged: string): void {
  try {
    rmSync(staged, { force: true });
  } catch {
    // The next run sweeps it up.
  }
}

/** Removes what a killed run had staged in `folder`. */
export function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = STAGED_NAME.exec(name)?.[1];
    if (pid !== undefined && !isAnotherLiveProcess(Number(pid))) discard(join(folder, name));
  }
}

export function isAnotherLiveProcess(pid: number): boolean {
  try {
    // In a container every run may get the same number.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
