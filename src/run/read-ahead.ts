import { debuglog } from "node:util";
import { MessageChannel, type MessagePort, Worker, receiveMessageOnPort } from "node:worker_threads";
import type { Skims } from "../syntax/skim.js";

/** What the reading thread starts with. */
export interface ReadingList {
  /** The source files of each package. */
  packages: string[][];
  /** Shared: the index of the first package that the run has not begun. */
  unbegun: Int32Array;
  port: MessagePort;
}

export type Skimmed = [index: number, specifiers: (string[] | undefined)[]];

/** Has another thread skim the files of packages to come. The run never waits for it, so it is free to lag or fail. */
export class ReadAhead {
  readonly #unbegun = new Int32Array(new SharedArrayBuffer(4));
  readonly #channel = new MessageChannel();
  #worker: Worker | undefined;

  constructor(private readonly packages: string[][]) {
    const log = (error: unknown): void => debuglog("toolstrict")("%O", error);
    const port = this.#channel.port2;
    const workerData: ReadingList = { packages, unbegun: this.#unbegun, port };
    try {
      this.#worker = new Worker(new URL("./reader.js", import.meta.url), { workerData, transferList: [port] });
      this.#worker.on("error", log);
    } catch (error) {
      log(error);
    }
  }

  /** Call it for each package in turn. */
  begin(index: number): Skims | undefined {
    Atomics.store(this.#unbegun, 0, index + 1);
    for (;;) {
      const [skimmed, specifiers] = (receiveMessageOnPort(this.#channel.port1)?.message as Skimmed | undefined) ?? [];
      if (!specifiers) return undefined;
      if (skimmed !== index) continue;
      const skims = new Map<string, string[]>();
      this.packages[index]?.forEach((path, place) => specifiers[place] && skims.set(path, specifiers[place]));
      return skims;
    }
  }

  async close(): Promise<void> {
    this.#channel.port1.close();
    await this.#worker?.terminate();
  }
}
