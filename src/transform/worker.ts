import { parentPort } from "node:worker_threads";
import { transformFile } from "./transform-file.js";
import type { Answer, Job } from "./types.js";

parentPort?.on("message", async (job: Job) => {
  const answer: Answer = await transformFile(job).catch((error: Error) => ({ error: error.message }));
  parentPort?.postMessage(answer, []);
});
