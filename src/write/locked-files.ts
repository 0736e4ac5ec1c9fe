/** On Windows a virus scanner, an indexer or an editor holds a file for a moment, and it cannot be replaced meanwhile. */
const LOCKED = new Set(["EPERM", "EBUSY", ...(process.platform === "win32" ? ["EACCES"] : [])]);
const WAITS_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** Runs a rename or a removal, and again after a short wait for as long as the file seems locked. */
export function retryWhileLocked(action: () => void): void {
  for (const wait of WAITS_MS) {
    try {
      return action();
    } catch (error) {
      if (!LOCKED.has((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
    // A write never yields to the event loop, so that no signal can cut it short.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
  }
  action();
}
