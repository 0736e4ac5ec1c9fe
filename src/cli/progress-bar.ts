import { brief } from "../report/safe-text.js";
import type { Progress } from "../run/options.js";
import { type Terminal, isInteractive } from "./streams.js";

const QUIET_MS = 500;
const REDRAW_MS = 80;
const CELLS = 24;
const CLEAR_LINE = "\r\u001B[K";

interface ProgressBar {
  update(progress: Progress): void;
  clear(): void;
}

/** Draws on stderr, only on a terminal and only once a run has proved long. */
export function createProgressBar({ stderr, env }: Pick<Terminal, "stderr" | "env">): ProgressBar {
  let nextDraw = isInteractive(stderr, env) ? Date.now() + QUIET_MS : Infinity;
  let isDrawn = false;
  return {
    update({ done, total, current }) {
      if (Date.now() < nextDraw) return;
      nextDraw = Date.now() + REDRAW_MS;
      const bar = "█".repeat(Math.floor((CELLS * done) / total)).padEnd(CELLS, "░");
      stderr.write(CLEAR_LINE + `${bar} ${done}/${total} ${brief(current)}`.slice(0, (stderr.columns || 80) - 1));
      isDrawn = true;
    },
    clear() {
      if (isDrawn) stderr.write(CLEAR_LINE);
      isDrawn = false;
    },
  };
}
