import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { freemem } from "node:os";
import { fileURLToPath } from "node:url";
import { deserialize, getHeapStatistics, serialize } from "node:v8";
import type { Config } from "../model/settings.js";
import type { RuleId } from "../model/rule-ids.js";
import { once } from "../workspace/cache.js";
import { type PackageData, dataOf } from "../workspace/discover.js";
import type { Job } from "./job.js";
import { type ResultOf, type Task, perform } from "./task.js";

// A full heap ends the process, and nothing can catch it. So a package with much to parse is analysed in a process of
// its own. If that one dies, the largest file that it had taken up is set aside and the rest is tried again.

/** What the other process gets on its standard input. */
export interface Request {
  task: Task;
  pkg: PackageData;
  config: Config;
  rules: ReadonlySet<RuleId>;
  baseline: string | undefined;
  tooLarge: string[];
}

export type Reply<T extends Task> = { result: ResultOf<T> } | { error: unknown };

/** A line of the other process's log. */
export type Parsed = [path: string, characters: number];

/** Not stdout, to which a user's prettier config may print. */
export const DESCRIPTORS = { reply: 3, log: 4 };

const MB = 2 ** 20;
/** What a character of source takes: at most while its file is worked out, and as a rule afterwards. */
const BYTES_PER_CHARACTER = { peak: 400, kept: 150 };
/** The part of the heap's limit that is young heap, which holds nothing for long. */
const YOUNG_HEAP = 48 * MB;
/** Some systems count their caches as used, and so seem to have less free than this. */
const SURELY_FREE = 1024 * MB;
/** A file that is smaller is not what filled the heap. */
const SMALLEST_SUSPECT = 100_000;
const MOST_SET_ASIDE = 8;

const SCRIPT = fileURLToPath(new URL("./analyser.js", import.meta.url));

const memoryLimit = once(() => process.constrainedMemory() || Infinity);

class NeedsOwnProcess extends Error {}

export async function performWithinMemory<T extends Task>(task: T, job: Job): Promise<ResultOf<T>> {
  const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
  // The heap's limit can be more than the machine has free.
  const free = Math.max(Math.min(freemem(), memoryLimit()) / 2, SURELY_FREE);
  let room = Math.min(Math.max(limit - YOUNG_HEAP - used, limit / 8), free);
  const beforeParse = (_path: string, characters: number): void => {
    // A bundler may have left the script behind.
    if (room < characters * BYTES_PER_CHARACTER.peak && existsSync(SCRIPT)) throw new NeedsOwnProcess();
    room -= characters * BYTES_PER_CHARACTER.kept;
  };
  try {
    return await perform(task, job, { ruledOut: job.ruledOut, beforeParse });
  } catch (error) {
    if (!(error instanceof NeedsOwnProcess)) throw error;
    return performApart(task, job);
  }
}

function performApart<T extends Task>(task: T, { pkg, config, rules, baseline }: Job): ResultOf<T> {
  const request: Request = { task, pkg: dataOf(pkg), config, rules, baseline: baseline?.file, tooLarge: [] };
  const heapFlags = process.execArgv.filter((flag) => /^--[\w-]+[-_]size=\d+$/.test(flag));
  for (;;) {
    const { output, status, signal, stderr, error } = spawnSync(process.execPath, [...heapFlags, SCRIPT], {
      input: serialize(request),
      stdio: ["pipe", "ignore", "pipe", "pipe", "pipe"],
      maxBuffer: Infinity,
      windowsHide: true,
    });
    if (status === 0) {
      const reply = deserialize(output[DESCRIPTORS.reply] as Buffer) as Reply<T>;
      if ("error" in reply) throw reply.error;
      return reply.result;
    }
    // The system, too, kills a process that takes more than there is.
    if (signal !== "SIGKILL" && !/out of memory|OOM/i.test(String(stderr))) {
      throw error ?? new Error(`its analysis ended with ${signal ?? `exit code ${status}`}`, { cause: String(stderr) });
    }
    const [path, characters] = largestIn(String(output[DESCRIPTORS.log]));
    if (characters < SMALLEST_SUSPECT || request.tooLarge.length === MOST_SET_ASIDE) {
      throw new Error("it needs more memory than Node has. NODE_OPTIONS=--max-old-space-size=<MB> gives it more.");
    }
    request.tooLarge.push(path);
  }
}

function largestIn(log: string): Parsed {
  const lines = log.split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line) as Parsed).reduce((a, b) => (b[1] > a[1] ? b : a), ["", 0]);
}
