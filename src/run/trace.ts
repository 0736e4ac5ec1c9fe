import { didYouMean } from "../config/suggest.js";
import type { Finding, Location } from "../model/audit.js";
import type { Explanation } from "../model/explanation.js";
import { placeKey } from "../report/findings.js";
import { relativePath } from "../workspace/paths.js";
import { brief } from "../report/safe-text.js";
import type { TracedFinding, TracedSite, TraceReport } from "../report/trace-types.js";
import type { Report } from "../report/types.js";
import { describeError } from "../report/wording.js";
import { count, someOf } from "../schema/wording.js";
import { UsageError } from "../workspace/usage-error.js";
import { type Job, outcomeOf, readText } from "./job.js";
import { performWithinMemory } from "./memory.js";
import { groupSightings, joinTools, type SeenTool } from "./merge-tools.js";
import type { RunOptions } from "./options.js";
import { readBaseline, runPackages, workingDirectory } from "./run.js";

const LISTED_NAMES = 20;

/** Says why each tool of a name has its status. Rejects as `check` does, and where no tool has that name. */
export async function trace(name: string, options: RunOptions = {}): Promise<TraceReport> {
  const cwd = workingDirectory(options);
  const sightings: (SeenTool & { served: TracedSite })[] = [];
  const report = await runPackages("check", { ...options, threads: 1 }, readBaseline(options), async (job) => {
    const audit = await performWithinMemory({ do: "audit", explain: name }, job);
    for (const explanation of audit.explanations ?? []) {
      const served = publish(explanation, job, cwd);
      sightings.push({ ...relativeTo(cwd, explanation.tool), package: relativePath(cwd, job.pkg.root), served });
    }
    return outcomeOf(audit, job.selection);
  });
  if (sightings.length === 0) throw new UsageError(describeMissing(name, report));

  const tools = groupSightings(sightings).map((group) => {
    const { file, line, column, status, strict, package: pkg } = joinTools(group);
    return { name, file, line, column, package: pkg, status, strict, sites: group.map(({ served }) => served) };
  });
  return { version: 1, exitCode: report.errors.length > 0 ? 2 : 0, tools, errors: report.errors };
}

const relativeTo = <T extends Location>(cwd: string, item: T): T => ({ ...item, file: relativePath(cwd, item.file) });

function publish({ tool, site, reason, findings, ...steps }: Explanation, { selection }: Job, cwd: string): TracedSite {
  const relative = <T extends Location>(items: T[]): T[] => items.map((item) => relativeTo(cwd, item));
  const traced = (finding: Finding): TracedFinding => {
    const { rule, severity, file, line, column, message, advice, fixable, unsafeFix } = selection.rate(finding);
    const hidden = selection.whyHidden(finding, readText);
    return { rule, severity, file, line, column, message, advice, fixable, unsafeFix, hidden };
  };
  return {
    ...relativeTo(cwd, site),
    framework: tool.framework,
    status: tool.status,
    strict: tool.strict,
    reason,
    schema: relative(steps.schema),
    checks: relative(steps.checks),
    uses: relative(steps.uses),
    unknowns: relative(steps.unknowns),
    findings: relative(findings.map(traced)),
  };
}

function describeMissing(name: string, { tools, servers, findings, errors, summary }: Report): string {
  const names = [...new Set(tools.map((tool) => tool.name))];
  const suggestion =
    names.length === 0
      ? `No tools were found in ${count(summary.files, "file")}.`
      : (didYouMean(name, names) ?? `The tools are: ${someOf(names, LISTED_NAMES, (one) => brief(one, 80))}.`);
  const mention = findings.find(({ tool }) => tool === name);
  const unread = findings.find(({ rule, tool }) => rule === "unresolved-tool" && tool === null);
  const guarded = servers.find(({ guard, hasUnreadTools }) => guard === "refusing" && hasUnreadTools);
  return [
    `No tool is named "${name}".`,
    mention ? `${placeKey(mention)}: ${mention.message}` : suggestion,
    unread && `It may be in code that could not be read, such as ${placeKey(unread)}.`,
    guarded && `If the server at ${placeKey(guarded)} lists it at run time, the guard there checks its calls.`,
    errors[0] && `The search was incomplete: ${describeError(errors[0])}`,
  ]
    .filter(Boolean)
    .join(" ");
}
