import { spawn, spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ancestors } from "../workspace/paths.js";

interface CommandResult {
  /** `unfinished`: it was not found, could not be started, or was stopped. */
  status: "passed" | "failed" | "unfinished";
  /** How it ended, as a clause that follows its name. */
  ending: string;
  /** The last lines of its stdout and stderr. */
  output: string[];
}

const KEPT_CHARACTERS = 16_000;
const KEPT_LINES = 20;
/** What `sh` and `cmd` exit with when they cannot find or execute a program. */
const CANNOT_START = new Set([126, 127, 9009]);
const IS_WINDOWS = process.platform === "win32";

/** As for an npm script: `vitest run` finds the package's own copy, or the workspace's. */
const binFoldersOf = (cwd: string): string[] => ancestors(cwd).map((folder) => join(folder, "node_modules", ".bin"));

/** Ends the shell and all that it started, such as a test runner's workers. */
function killTree(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    else process.kill(-pid, "SIGKILL");
  } catch {
    // They have all ended already.
  }
}

const lastLines = (text: string): string[] =>
  stripVTControlCharacters(text)
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .slice(-KEPT_LINES);

/** Runs a shell command with no terminal and no input, so that a test runner neither watches nor asks. */
export function runShell(command: string, cwd: string, seconds: number, signal: AbortSignal): Promise<CommandResult> {
  const PATH = [...binFoldersOf(cwd), process.env.PATH].join(delimiter);
  const child = spawn(command, {
    cwd,
    env: { ...process.env, PATH },
    shell: true,
    detached: !IS_WINDOWS,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let text = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (chunk: string) => (text = (text + chunk).slice(-KEPT_CHARACTERS)));

  return new Promise((resolve) => {
    const finish = (status: CommandResult["status"], ending: string): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", interrupt);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ status, ending, output: lastLines(text) });
    };
    const stop = (ending: string): void => {
      killTree(child.pid);
      finish("unfinished", ending);
    };
    const interrupt = (): void => stop("was interrupted");
    const timer = setTimeout(() => stop(`did not end within ${seconds} s (see --check-timeout)`), seconds * 1000);
    signal.addEventListener("abort", interrupt);
    if (signal.aborted) interrupt();
    child.on("error", (error) => finish("unfinished", `could not be started (${error.message})`));
    // A server that it left running would keep the pipes open.
    child.on("exit", () => killTree(child.pid));
    child.on("close", (code, killedBy) => {
      if (code === 0) finish("passed", "passed");
      else if (code === null) finish("failed", `was ended by ${killedBy}`);
      else if (CANNOT_START.has(code)) finish("unfinished", `was not found or cannot be run (exit code ${code})`);
      else finish("failed", `failed with exit code ${code}`);
    });
  });
}
