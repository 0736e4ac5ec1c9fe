import { setImmediate } from "node:timers/promises";
import { debuglog } from "node:util";
import { Worker } from "node:worker_threads";
import type { Config } from "../model/settings.js";
import type { RuleId } from "../model/rule-ids.js";
import type { PackageData } from "../workspace/discover.js";
import type { Finished } from "./job.js";
import type { FixOptions } from "./options.js";

/** What a worker thread starts with. */
export interface Assignment {
  mode: "check" | "dry-run";
  options: FixOptions;
  rules: ReadonlySet<RuleId>;
  jobs: { pkg: PackageData; config: Config }[];
  /** Shared by all threads: the index of the first job that none has taken. */
  counter: Int32Array;
}

const RESOURCE_LIMITS = {
  // About the main thread's, so that how deep a file may nest does not depend on the thread.
  stackSizeMb: 1.15,
  // V8 lets a heap with a low limit grow less between collections. A package that needs more goes to the main thread.
  maxOldGenerationSizeMb: 512,
  // Node 20's own. Later releases would give each thread four times as much.
  maxYoungGenerationSizeMb: 48,
};

export const takeJob = (counter: Int32Array): number => Atomics.add(counter, 0, 1);

/** Shares a run's jobs between worker threads and this one, which also does what a failed worker left undone. */
export class Pool {
  readonly #counter = new Int32Array(new SharedArrayBuffer(4));
  readonly #workers = new Set<Worker>();
  readonly #finished = new Map<number, Finished>();
  #wake: (() => void) | undefined;

  constructor(
    private readonly assignment: Omit<Assignment, "counter">,
    private readonly runHere: (index: number, isLate: boolean) => Promise<Finished>,
    workers: number,
  ) {
    const log = (error: unknown): void => debuglog("toolstrict")("%O", error);
    try {
      while (this.#workers.size < workers) this.#start().on("error", log);
    } catch (error) {
      log(error);
    }
  }

  /** The result of one job. Until it is there, this thread works on later ones. */
  async result(index: number): Promise<Finished> {
    for (;;) {
      const finished = this.#finished.get(index);
      if (finished) {
        this.#finished.delete(index);
        return finished;
      }
      const next = takeJob(this.#counter);
      if (next < this.assignment.jobs.length) {
        this.#finished.set(next, await this.runHere(next, false));
        // Lets the workers' messages in.
        await setImmediate();
      } else if (this.#workers.size === 0) return this.runHere(index, true);
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.terminate()));
  }

  #start(): Worker {
    const workerData: Assignment = { ...this.assignment, counter: this.#counter };
    const worker = new Worker(new URL("./worker.js", import.meta.url), { workerData, resourceLimits: RESOURCE_LIMITS });
    this.#workers.add(worker);
    worker.on("message", ([index, finished]: [number, Finished]) => {
      this.#finished.set(index, finished);
      this.#wake?.();
    });
    return worker.on("exit", () => {
      this.#workers.delete(worker);
      this.#wake?.();
    });
  }
}
