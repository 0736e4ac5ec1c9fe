import { parentPort, workerData } from "node:worker_threads";
import { packageFrom } from "../workspace/discover.js";
import { checkPackage } from "./check.js";
import { loadFixer } from "./fix.js";
import { type Run, runJob } from "./job.js";
import { type Assignment, takeJob } from "./pool.js";
import { ReportBuilder } from "./report-builder.js";
import { readBaseline, workingDirectory } from "./run.js";

const { mode, options, rules, jobs, counter } = workerData as Assignment;
const run: Run = {
  work: mode === "check" ? checkPackage : await loadFixer(options),
  rules,
  baseline: readBaseline(options),
  builder: new ReportBuilder(workingDirectory(options), options.excerpts ?? false),
};

for (;;) {
  const index = takeJob(counter);
  const job = jobs[index];
  if (!job) break;
  parentPort?.postMessage([index, await runJob(run, packageFrom(job.pkg), job.config)], []);
}
