import { workerData } from "node:worker_threads";
import { skim } from "../syntax/skim.js";
import type { ReadingList, Skimmed } from "./read-ahead.js";

const { packages, unbegun, port } = workerData as ReadingList;

for (const [index, files] of packages.entries()) {
  if (index >= Atomics.load(unbegun, 0)) port.postMessage([index, files.map(skim)] satisfies Skimmed, []);
}
