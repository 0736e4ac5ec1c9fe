import { availableParallelism } from "node:os";
import { dirname, resolve } from "node:path";
import { Baseline } from "../config/baseline.js";
import { type LoadedConfig, createConfigLoader } from "../config/load-config.js";
import { SEVERITIES, requireRule } from "../config/rule-names.js";
import { suggest } from "../config/suggest.js";
import type { Mode, Report } from "../report/types.js";
import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { ENFORCE_MODES, type EnforceMode } from "../model/settings.js";
import { dataOf, discover } from "../workspace/discover.js";
import { realPath, relativePath } from "../workspace/paths.js";
import type { Package } from "../workspace/types.js";
import { UsageError } from "../workspace/usage-error.js";
import { type Finished, type Job, type Run, type Work, failure, runJob } from "./job.js";
import { vetNamedJson } from "./named-json.js";
import type { FixOptions, RunOptions } from "./options.js";
import type { Pool } from "./pool.js";
import { ReportBuilder } from "./report-builder.js";

type Configured = Pick<Job, "pkg" | "config">;

/** Node 20 leaves so much code unoptimised that a second thread repays sooner. */
const WARMS_UP_SLOWLY = process.versions.node.startsWith("20.");
/** A thread loads and warms up all the code again, which takes this many packages to repay. */
const PACKAGES_PER_THREAD = {
  check: { withSpareCore: 50, without: WARMS_UP_SLOWLY ? 100 : 300 },
  "dry-run": { withSpareCore: 25, without: 75 },
};
/** Each has a heap of its own, and together they stay under 1 GB. */
const MOST_THREADS = 4;

/** Does `work` on one package at a time in each thread, so that memory stays flat. Results are taken in order. */
export async function runPackages(
  mode: Mode,
  options: FixOptions,
  baseline: Baseline | undefined,
  work: Work,
): Promise<Report> {
  const { filter, exclude, since, includeTests, failOn = "medium" } = options;
  const levels = [...SEVERITIES, "none"];
  if (!levels.includes(failOn)) throw new UsageError(`"${failOn}" is not a severity. ${suggest(failOn, levels)}`);
  const enforce = options.observe ? "connection" : options.enforce;
  if (enforce !== undefined && !ENFORCE_MODES.includes(enforce))
    throw new UsageError(`"${enforce}" is not a way to enforce. ${suggest(enforce, ENFORCE_MODES)}`);
  const cwd = workingDirectory(options);
  const rules = chooseRules(options);
  const loadConfig = createConfigLoader(cwd, options.config);
  const paths = pathsOf(options);
  const { packages, fixtureFiles, errors } = discover({ cwd, paths, filter, exclude, since, includeTests });
  // A mistake in any config ends the run before the first write.
  const jobs = packages
    .map((pkg) => configure(pkg, loadConfig(pkg.root), enforce))
    .filter(({ pkg }) => pkg.files.length + pkg.jsonFiles.length > 0);
  if (jobs.length === 0 && packages.length > 0 && since === undefined) {
    throw new UsageError(`The config excludes every source file in ${paths.join(", ")}`);
  }

  const builder = new ReportBuilder(cwd, options.excerpts ?? false);
  builder.addErrors(errors.filter(({ file }) => !loadConfig(dirname(file)).isExcluded(file)));
  const namedJson = vetNamedJson(cwd, paths, packages);
  builder.addErrors(namedJson.errors);
  builder.addFixtureFiles(fixtureFiles);
  const run: Run = { work, rules, baseline, builder };
  const pool = await startPool(mode, options, run, jobs);
  try {
    for (const [done, { pkg, config }] of jobs.entries()) {
      options.onProgress?.({ done, total: jobs.length, current: pkg.name });
      const { part, patch } = await (pool?.result(done) ?? runJob(run, pkg, config));
      try {
        if (patch !== undefined) await options.onPatch?.(patch);
        builder.add(part);
      } catch (error) {
        builder.addPackage(pkg, failure(pkg, error));
      }
    }
  } finally {
    await pool?.close();
  }
  const report = builder.build(mode, failOn);
  report.warnings.push(...namedJson.warnings.map(({ file, message }) => ({ file: relativePath(cwd, file), message })));
  return report;
}

/** A run that writes gets no pool, as a package can import what the one before it has changed. */
async function startPool(mode: Mode, options: FixOptions, run: Run, jobs: Configured[]): Promise<Pool | undefined> {
  if (mode === "fix") return undefined;
  const threads = Math.min(options.threads ?? usefulThreads(mode, jobs.length), jobs.length);
  if (threads < 2) return undefined;
  const { paths, baseline, excerpts, dryRun, unsafe, observe, hunks } = options;
  const assignment = {
    mode,
    options: { cwd: workingDirectory(options), paths, baseline, excerpts, dryRun, unsafe, observe, hunks },
    rules: run.rules,
    jobs: jobs.map(({ pkg, config }) => ({ pkg: dataOf(pkg), config })),
  };
  const runHere = (index: number, isLate: boolean): Promise<Finished> => {
    const { pkg, config } = jobs[index] as Configured;
    // A builder counts on getting its packages in order.
    const builder = isLate ? new ReportBuilder(assignment.options.cwd, excerpts ?? false) : run.builder;
    return runJob({ ...run, builder }, pkg, config);
  };
  return new (await import("./pool.js")).Pool(assignment, runHere, threads - 1);
}

/** While a thread warms up, V8's compiler keeps a second core busy. */
function usefulThreads(mode: keyof typeof PACKAGES_PER_THREAD, packages: number): number {
  const cores = availableParallelism();
  const spaced = Math.min(packages / PACKAGES_PER_THREAD[mode].withSpareCore, cores / 2);
  const packed = Math.min(packages / PACKAGES_PER_THREAD[mode].without, cores);
  return Math.min(Math.floor(Math.max(spaced, packed)), MOST_THREADS);
}

function configure(pkg: Package, { config, isExcluded }: LoadedConfig, enforce?: EnforceMode): Configured {
  if (config.exclude.length > 0) {
    pkg.files = pkg.files.filter((file) => !isExcluded(file));
    pkg.jsonFiles = pkg.jsonFiles.filter((file) => !isExcluded(file));
    for (const file of pkg.leftOut.keys()) if (isExcluded(file)) pkg.leftOut.delete(file);
  }
  return { pkg, config: enforce ? { ...config, enforce } : config };
}

export function readBaseline(options: RunOptions): Baseline | undefined {
  const name = options.baseline;
  return name === undefined ? undefined : Baseline.read(resolve(workingDirectory(options), name), name);
}

export function workingDirectory({ cwd = "." }: RunOptions): string {
  return realPath(resolve(cwd));
}

export function pathsOf({ paths }: RunOptions): string[] {
  return paths?.length ? paths : ["."];
}

function chooseRules({ only = [], skip = [] }: RunOptions): Set<RuleId> {
  const rules = new Set(only.length > 0 ? only.map(requireRule) : RULE_IDS);
  for (const name of skip) rules.delete(requireRule(name));
  if (rules.size === 0) throw new UsageError("--only and --skip leave no rule to run.");
  return rules;
}
