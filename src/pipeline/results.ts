import type { FixPlan, PlannedRemedy, Planner } from "../fix/planner.js";
import { atEachPlace, type Finding } from "../model/audit.js";
import type { GuardRemedy, Issue } from "../model/issue.js";
import { isListedInFull } from "../model/server.js";
import type { FixSettings } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import { ALL_RULES } from "../rules/index.js";
import type { Rule, RuleContext } from "../rules/rule.js";
import { firstOfEach } from "../schema/collections.js";
import type { Project } from "../syntax/project.js";
import { standingsOf } from "./connection/modules.js";
import type { PlaceOf } from "./places.js";

/** A finding with what it takes to fix it. */
export interface Result {
  finding: Finding;
  site: Site;
  tool: Tool | undefined;
  fix: FixPlan | undefined;
  /** Set where a guard at the site's connection can close it. */
  guard?: GuardRemedy;
  /** The fix of what that guard leaves. */
  laterFix?: FixPlan;
}

export type Settings = Pick<FixSettings, "config" | "isWanted" | "inline">;

/** Whether the user wants to hear of a finding, and to have it fixed. */
export const isWantedIn = (project: Project, { isWanted }: Settings, { finding }: Result): boolean =>
  atEachPlace(finding).every((one) => isWanted(one, project.text(one.file)));

type PlannedIssue = Issue & PlannedRemedy;

/** Of the issues with one key, the first that can be fixed, or else the first. */
function oneForEachKey(issues: PlannedIssue[]): PlannedIssue[] {
  if (!issues.some(({ key }) => key)) return issues;
  const fixableFirst = issues.toSorted((a, b) => Number(!a.plan) - Number(!b.plan));
  return firstOfEach(fixableFirst, (issue) => issue.key ?? issue);
}

const ifSelected = (project: Project, plan: FixPlan | undefined): FixPlan | undefined =>
  plan?.edits?.some(({ file }) => !project.isSelected(file)) ? undefined : plan;

const resultMaker =
  (site: Site, project: Project, placeOf: PlaceOf) =>
  (rule: Rule, issue: PlannedIssue, tool?: Tool): Result => {
    const { message, advice, field, coveredBy, plan, severity = rule.severity } = issue;
    const fix = ifSelected(project, plan);
    const place = placeOf(issue.at, site, tool);
    const name = tool?.name ?? issue.tool ?? null;
    const finding: Finding = { rule: rule.id, severity, tool: name, ...place, message, fixable: !!fix && !fix.unsafe };
    if (rule.followsArguments && tool?.validation.by === "ignored-schema" && site.framework === "mcp-registration")
      finding.message += " That holds once its registration is mended.";
    if (fix?.unsafe) finding.unsafeFix = true;
    if (advice) finding.advice = advice;
    if (field) finding.field = field;
    if (coveredBy) finding.coveredBy = coveredBy;
    const guard = site.servers?.length && (!tool || isListedInFull(tool)) ? issue.guard : undefined;
    return { finding, site, tool, fix, guard };
  };

export function resultsOf(context: RuleContext, planner: Planner, placeOf: PlaceOf): Result[] {
  const { site } = context;
  const resultOf = resultMaker(site, planner.project, placeOf);
  const results: Result[] = [];
  for (const rule of ALL_RULES) {
    for (const issue of rule.checkSite?.(context) ?? []) results.push(resultOf(rule, issue));
    for (const tool of site.tools) {
      const issues = rule.checkTool?.(tool, context).map((issue) => ({ ...issue, ...planner.plan(issue, site, tool) }));
      for (const issue of oneForEachKey(issues ?? [])) {
        const laterPlan = planner.plan(issue.guard?.leaves ?? {}, site, tool).plan;
        results.push({ ...resultOf(rule, issue, tool), laterFix: ifSelected(planner.project, laterPlan) });
      }
    }
  }
  return results;
}

/** What is wrong with the package's connection guards themselves. */
export function guardResults(
  project: Project,
  sites: Site[],
  placeOf: PlaceOf,
  { config, inline }: Settings,
): Result[] {
  return standingsOf(project, sites, config).flatMap((standing) => {
    const resultOf = resultMaker(standing.site, project, placeOf);
    const { at, module, state } = standing.guard;
    const canRenew = !inline && project.isSelected(state === "lost" ? at.file.path : module);
    return ALL_RULES.flatMap((rule) =>
      (rule.checkGuard?.(standing) ?? []).map((issue) =>
        resultOf(rule, { ...issue, plan: issue.fix && canRenew ? { connect: true } : undefined }),
      ),
    );
  });
}
