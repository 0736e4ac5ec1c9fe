import { resolve } from "node:path";
import type { FileChange } from "../model/change.js";
import type { PackagePlan } from "../pipeline/plan.js";
import type { Report } from "../report/types.js";
import { once } from "../workspace/cache.js";
import { realPath } from "../workspace/paths.js";
import { UsageError } from "../workspace/usage-error.js";
import { type Job, type Work, outcomeOf, readText, unfinished } from "./job.js";
import { performWithinMemory } from "./memory.js";
import type { FixOptions } from "./options.js";
import type { Outcome } from "./report-builder.js";
import { pathsOf, readBaseline, runPackages, workingDirectory } from "./run.js";

/** Rewrites tools, package by package, and reports on the result. Rejects as `check` does. */
export async function fix(options: FixOptions = {}): Promise<Report> {
  const { dryRun = false } = options;
  if (options.observe && options.enforce === "source") {
    throw new UsageError("--observe adds the connection guard, so it cannot go with --enforce source.");
  }
  const patches: string[] = [];
  const onPatch = options.onPatch ?? ((patch: string) => void patches.push(structuredClone(patch)));
  const work = await loadFixer(options);
  const report = await runPackages(dryRun ? "dry-run" : "fix", { ...options, onPatch }, readBaseline(options), work);
  if (options.observe && !report.servers.some(({ guard }) => guard === "observing")) {
    const [{ file = ".", reason = "no MCP server was found" } = {}] = report.servers;
    report.warnings.push({ file, message: `--observe added nothing, as ${reason}` });
  }
  return dryRun && !options.onPatch ? { ...report, patch: patches.join("") } : report;
}

/** Gives the work that `fix` does on each package. */
export async function loadFixer(options: FixOptions): Promise<Work> {
  const { dryRun = false, unsafe = false, observe = false, hunks = false } = options;
  const [{ applyChanges }, { projectChecksOf }, { recover }, { hunksOf, patchRoot, renderPatch }] = await Promise.all([
    import("./apply-changes.js"),
    import("./project-checks.js"),
    import("./recover.js"),
    import("../write/patch.js"),
  ]);
  const checks = projectChecksOf(options);
  const cwd = workingDirectory(options);
  const roots = pathsOf(options).map((path) => resolve(cwd, path));
  // The packages' patches make one patch only if they all start from the same folder.
  const patchFolder = once(() => patchRoot(roots.map(realPath), cwd));

  const fixPackage: Work = async (job) => {
    const { pkg, selection } = job;
    const plan = await performWithinMemory({ do: "plan", unsafe, observe }, job);
    const { changes } = plan;
    if (changes.length === 0) return outcomeOf(plan.after, selection);

    const { errors = [], warnings = [] } = dryRun
      ? {}
      : await applyChanges(pkg, changes, { ...options, roots, checks });
    if (errors.length > 0) {
      const before = outcomeOf(plan.before, selection, textOf(changes, "before"));
      return { ...before, errors: [...before.errors, ...errors] };
    }
    const described = changes.map((change) => ({
      file: change.file,
      created: change.before === null,
      hunks: hunks ? hunksOf(change) : undefined,
    }));
    const patch = dryRun ? renderPatch(changes, patchFolder()) : undefined;
    return { ...fixedOutcome(plan, job), changes: described, warnings, patch };
  };
  if (dryRun) return fixPackage;
  return async (job) => {
    const { errors, warnings } = recover(job.pkg, roots);
    if (errors) return unfinished(errors);
    if (!warnings) return fixPackage(job);
    const outcome = await fixPackage({ ...job, ruledOut: undefined });
    return { ...outcome, warnings: [...warnings, ...(outcome.warnings ?? [])] };
  };
}

function fixedOutcome(
  { before, after, fixed, changes, review, listGrowth, install }: PackagePlan,
  { selection }: Job,
): Outcome {
  // A fix may also close a finding that the user has chosen not to hear about.
  const read = textOf(changes, "before");
  const commented = new Map(before.files.map((file) => [file, read(file)]));
  const wanted = fixed.filter((finding) => selection.isWanted(finding, commented.get(finding.file) ?? ""));
  return {
    ...outcomeOf(after, selection, textOf(changes, "after")),
    fixed: wanted.map((finding) => selection.rate(finding)),
    review,
    listGrowth,
    install,
  };
}

function textOf(changes: FileChange[], side: "before" | "after"): (file: string) => string {
  return (file) => changes.find((change) => change.file === file)?.[side] ?? readText(file);
}
