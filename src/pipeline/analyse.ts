import { findSites } from "../frameworks/find-sites.js";
import { mayHoldTools } from "../frameworks/prefilter.js";
import { noteZodTools } from "../facts/zod/ledger.js";
import { holdsDefinitions } from "../frameworks/json-definitions.js";
import type { Audit, FileError, Finding, ToolReport } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import type { RuleId } from "../model/rule-ids.js";
import { ALL_RULES, RULES } from "../rules/index.js";
import type { Fix, Issue, RuleContext } from "../rules/rule.js";
import type { Project } from "../syntax/project.js";
import { Places } from "./places.js";
import { isHardening, verdictOf } from "./status.js";

/** A finding with what it takes to fix it. */
export interface Result {
  finding: Finding;
  site: Site;
  tool: Tool | undefined;
  fix: Fix | undefined;
}

export interface Analysis {
  sites: Site[];
  results: Result[];
  audit: Audit;
}

/** What the prefilter found. It stays the same from one pass of a fix to the next. */
export interface Shortlist {
  candidates: string[];
  withSuppressions: string[];
}

const SURELY_FITS = 100_000;

export function shortlist(project: Project): Shortlist {
  const list: Shortlist = { candidates: [], withSuppressions: [] };
  for (const path of [...project.pkg.files, ...project.pkg.jsonFiles]) {
    if (project.isClueless(path)) continue;
    const text = project.text(path);
    const isHit = path.endsWith(".json") ? holdsDefinitions(project, path) : mayHoldTools(text);
    if (isHit || project.problem(path)?.kind === "unreadable") list.candidates.push(path);
    if (!text.includes("toolstrict-ignore")) continue;
    // Finding its comments takes a parse later on, so a large file must first be seen to fit in memory.
    if (text.length < SURELY_FITS || project.peek(path)) list.withSuppressions.push(path);
  }
  return list;
}

function resultsOf(context: RuleContext, places: Places): Result[] {
  const { site, project } = context;
  const resultOf = (rule: RuleId, issue: Issue, tool?: Tool): Result => {
    const { message, advice, field, coveredBy, severity = RULES[rule].severity } = issue;
    const fix = issue.fix?.edits?.some(({ file }) => !project.isSelected(file)) ? undefined : issue.fix;
    const place = places.of(issue.at, site, tool);
    const name = tool?.name ?? issue.tool ?? null;
    const finding: Finding = { rule, severity, tool: name, ...place, message, fixable: !!fix && !fix.unsafe };
    if (fix?.unsafe) finding.unsafeFix = true;
    if (advice) finding.advice = advice;
    if (field) finding.field = field;
    if (coveredBy) finding.coveredBy = coveredBy;
    return { finding, site, tool, fix };
  };
  const results: Result[] = [];
  for (const rule of ALL_RULES) {
    for (const issue of rule.checkSite?.(context) ?? []) results.push(resultOf(rule.id, issue));
    for (const tool of site.tools) {
      for (const issue of rule.checkTool?.(tool, context) ?? []) results.push(resultOf(rule.id, issue, tool));
    }
  }
  return results;
}

/** A rule that the config turns off finds nothing, and the tool is no stricter for that. */
function silencedIssues(tool: Tool, context: RuleContext): Pick<Finding, "rule" | "severity">[] {
  const off = ALL_RULES.filter((rule) => isHardening(rule) && context.config.rules[rule.id] === "off");
  const allOn = { ...context, config: { ...context.config, rules: {} } };
  return off.flatMap(({ id, checkTool }) =>
    (checkTool?.(tool, allOn) ?? []).map(({ severity = RULES[id].severity }) => ({ rule: id, severity })),
  );
}

const unreadFindings = (error: FileError): Finding[] =>
  ALL_RULES.flatMap(({ id: rule, severity, checkUnread }) => {
    const place = { file: error.file, line: 1, column: 1 };
    return checkUnread ? [{ rule, severity, tool: null, ...place, ...checkUnread(error), fixable: false }] : [];
  });

const keyOf = ({ rule, tool, file, line, column, via, identity, message }: Finding): string =>
  [rule, tool, file, line, column, via?.file, via?.line, identity?.fields, message].join("\0");

export function analyse(project: Project, list: Shortlist, config: Config): Analysis {
  const sites = findSites(project, list.candidates);
  noteZodTools(project, sites, config);
  const places = new Places(project, sites);
  const results = sites.flatMap((site) => resultsOf({ site, config, project }, places));
  const findingsOf = new Map(sites.flatMap(({ tools }) => tools).map((tool) => [tool, [] as Finding[]]));
  for (const { tool, finding } of results) if (tool) findingsOf.get(tool)?.push(finding);
  const tools = sites.flatMap((site) =>
    site.tools.map((tool): ToolReport => {
      const place = places.of(tool.at, site, tool);
      const found = [...(findingsOf.get(tool) ?? []), ...silencedIssues(tool, { site, config, project })];
      return { name: tool.name, ...place, framework: site.framework, ...verdictOf(tool, found) };
    }),
  );
  const failures = [...project.errors.values()].filter(({ file }) => project.isSelected(file));
  const findings = [
    ...new Map(results.map(({ finding }) => [keyOf(finding), finding])).values(),
    ...failures.filter(({ file }) => project.pastLimits.has(file)).flatMap(unreadFindings),
  ];
  const errors = failures.filter(({ file }) => !project.pastLimits.has(file));
  const siblingFiles = [...new Set(findings.map(({ file }) => file))].filter(
    (file) => !project.isSelected(file) && project.text(file).includes("toolstrict-ignore"),
  );
  return { sites, results, audit: { tools, findings, errors, files: list.withSuppressions, siblingFiles } };
}
