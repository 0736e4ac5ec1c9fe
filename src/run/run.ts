import { dirname, resolve } from "node:path";
import { debuglog } from "node:util";
import { Baseline } from "../config/baseline.js";
import { type LoadedConfig, createConfigLoader } from "../config/load-config.js";
import { RULE_IDS, SEVERITIES, requireRule } from "../config/rule-names.js";
import { suggest } from "../config/suggest.js";
import type { Audit, FileError } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import type { Mode, Report } from "../report/types.js";
import type { RuleId } from "../rules/catalogue.js";
import { discover } from "../workspace/discover.js";
import { realPath } from "../workspace/paths.js";
import { readSource } from "../workspace/read.js";
import type { Package } from "../workspace/types.js";
import { UsageError } from "../workspace/usage-error.js";
import type { RunOptions } from "./options.js";
import { type Outcome, ReportBuilder } from "./report-builder.js";
import { type ReadText, Selection } from "./selection.js";

/** One package, with what the user has chosen for it. */
export interface Job {
  pkg: Package;
  config: Config;
  selection: Selection;
}

/** Does `work` on one package at a time, so that memory stays flat and one failure stops nothing else. */
export async function runPackages(
  mode: Mode,
  options: RunOptions,
  baseline: Baseline | undefined,
  work: (job: Job) => Outcome | Promise<Outcome>,
): Promise<Report> {
  const { filter, exclude, since, failOn = "medium" } = options;
  const levels = [...SEVERITIES, "none"];
  if (!levels.includes(failOn)) throw new UsageError(`"${failOn}" is not a severity. ${suggest(failOn, levels)}`);
  const cwd = workingDirectory(options);
  const rules = chooseRules(options);
  const loadConfig = createConfigLoader(cwd, options.config);
  const { packages, errors } = discover({ cwd, paths: pathsOf(options), filter, exclude, since });
  // A mistake in any config ends the run before the first write.
  const jobs = packages
    .map((pkg) => configure(pkg, loadConfig(pkg.root)))
    .filter(({ pkg }) => pkg.files.length + pkg.jsonFiles.length > 0);
  if (jobs.length === 0 && packages.length > 0 && since === undefined) {
    throw new UsageError(`The config excludes every source file in ${pathsOf(options).join(", ")}`);
  }

  const builder = new ReportBuilder(cwd, options.excerpts ?? false);
  builder.addErrors(errors.filter(({ file }) => !loadConfig(dirname(file)).isExcluded(file)));
  for (const [done, { pkg, config }] of jobs.entries()) {
    options.onProgress?.({ done, total: jobs.length, current: pkg.name });
    try {
      builder.addPackage(pkg, await work({ pkg, config, selection: new Selection(config, rules, baseline) }));
    } catch (error) {
      debuglog("toolstrict")("%O", error);
      const nothing = { tools: [], findings: [], suppressed: 0, baselined: 0, read: readText };
      builder.addPackage(pkg, { ...nothing, errors: [packageError(pkg, error)] });
    }
  }
  return builder.build(mode, failOn);
}

function configure(pkg: Package, { config, isExcluded }: LoadedConfig): Omit<Job, "selection"> {
  if (config.exclude.length > 0) {
    pkg.files = pkg.files.filter((file) => !isExcluded(file));
    pkg.jsonFiles = pkg.jsonFiles.filter((file) => !isExcluded(file));
  }
  return { pkg, config };
}

export function readText(file: string): string {
  return readSource(file).text;
}

export function outcomeOf(audit: Audit, selection: Selection, read: ReadText = readText): Outcome {
  return { tools: audit.tools, errors: audit.errors, read, ...selection.apply(audit, read) };
}

function packageError({ name, manifest, root }: Package, error: unknown): FileError {
  const cause = error instanceof Error ? error.message : String(error);
  return { file: manifest ?? root, message: `Could not finish ${name}: ${cause}` };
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
