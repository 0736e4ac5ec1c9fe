import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { BASELINE_FILE, Baseline } from "../config/baseline.js";
import { relativePath } from "../workspace/paths.js";
import type { Report } from "../report/types.js";
import { UsageError } from "../workspace/usage-error.js";
import { replaceFile } from "../write/staging.js";
import { type Job, outcomeOf } from "./job.js";
import { performWithinMemory } from "./memory.js";
import type { CheckOptions } from "./options.js";
import type { Outcome } from "./report-builder.js";
import { readBaseline, runPackages, workingDirectory } from "./run.js";

/** Reports on every tool. Rejects on a mistake in the options or the config; a bad source file is in `errors`. */
export async function check(options: CheckOptions = {}): Promise<Report> {
  if (options.updateBaseline) return recordBaseline(options);
  return runPackages("check", options, readBaseline(options), checkPackage);
}

export async function checkPackage(job: Job): Promise<Outcome> {
  return outcomeOf(await performWithinMemory({ do: "audit" }, job), job.selection);
}

async function recordBaseline(options: CheckOptions): Promise<Report> {
  const cwd = workingDirectory(options);
  const name = options.baseline ?? BASELINE_FILE;
  const file = resolve(cwd, name);
  const baseline = existsSync(file) ? Baseline.read(file, name) : new Baseline(file);
  // Only this thread has the baseline that is being updated.
  const report = await runPackages("check", { ...options, threads: 1 }, undefined, async (job) => {
    const { pkg, selection } = job;
    const outcome = await checkPackage(job);
    // An audit with errors may have missed findings that are still there.
    if (outcome.errors.length > 0) return outcome;
    baseline.update([...pkg.files, ...pkg.jsonFiles], selection.isOn, outcome.findings);
    return { ...outcome, findings: [], baselined: outcome.findings.length };
  });

  try {
    replaceFile(file, baseline.toText());
  } catch (error) {
    throw new UsageError(`Cannot write ${name}: ${(error as Error).message}`);
  }
  return { ...report, updatedBaseline: relativePath(cwd, file) };
}
