import { findSites } from "../analysis/find-sites.js";
import { mayHoldTools } from "../analysis/prefilter.js";
import { noteZodTools } from "../analysis/zod/ledger.js";
import { holdsDefinitions } from "../frameworks/json-definitions.js";
import type { Audit, FileError, Finding, ToolReport } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import { RULES, type RuleId } from "../rules/catalogue.js";
import { ALL_RULES } from "../rules/index.js";
import type { Fix, Issue, RuleContext } from "../rules/rule.js";
import { locate, type At } from "../source/parse.js";
import type { Project } from "../source/project.js";
import { HARDENING_RULES, verdictOf } from "./status.js";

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

export function shortlist(project: Project): Shortlist {
  const list: Shortlist = { candidates: [], withSuppressions: [] };
  for (const path of [...project.pkg.files, ...project.pkg.jsonFiles]) {
    if (project.isClueless(path)) continue;
    const text = project.text(path);
    const isHit = path.endsWith(".json") ? holdsDefinitions(project, path) : mayHoldTools(text);
    if (isHit || project.problem(path)?.kind === "unreadable") list.candidates.push(path);
    if (text.includes("toolstrict-ignore")) list.withSuppressions.push(path);
  }
  return list;
}

/** The first of some places that the run was asked about. A schema can come from another package. */
const reportable = (project: Project, ...places: At[]): At =>
  places.find(({ file }) => project.isSelected(file.path)) ?? (places.at(-1) as At);

function resultsOf(site: Site, project: Project, config: Config): Result[] {
  const context = { site, config, project };
  const resultOf = (rule: RuleId, issue: Issue, tool?: Tool): Result => {
    const { message, advice, field, coveredBy, severity = RULES[rule].severity } = issue;
    const fix = issue.fix?.edits?.some(({ file }) => !project.isSelected(file)) ? undefined : issue.fix;
    const { file, line, column } = locate(
      reportable(project, issue.at, tool?.at ?? site.at, site.importedAt ?? site.at),
    );
    const name = tool?.name ?? issue.tool ?? null;
    const finding: Finding = { rule, severity, tool: name, file, line, column, message, fixable: !!fix && !fix.unsafe };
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
  const off = ALL_RULES.filter(({ id }) => HARDENING_RULES.includes(id) && context.config.rules[id] === "off");
  const allOn = { ...context, config: { ...context.config, rules: {} } };
  return off.flatMap(({ id, checkTool }) =>
    (checkTool?.(tool, allOn) ?? []).map(({ severity = RULES[id].severity }) => ({ rule: id, severity })),
  );
}

function limitFinding({ file, message }: FileError): Finding {
  const advice = "Run toolstrict on the sources that it was built from, or exclude it.";
  const { severity } = RULES["unresolved-tool"];
  const text = `This file may hold tools and was not analysed: ${message}`;
  return {
    rule: "unresolved-tool",
    severity,
    tool: null,
    file,
    line: 1,
    column: 1,
    message: text,
    advice,
    fixable: false,
  };
}

const identityOf = ({ rule, tool, file, line, column, message }: Finding): string =>
  [rule, tool, file, line, column, message].join("\0");

export function analyse(project: Project, list: Shortlist, config: Config): Analysis {
  const sites = findSites(project, list.candidates);
  noteZodTools(project, sites, config);
  const results = sites.flatMap((site) => resultsOf(site, project, config));
  const findingsOf = new Map(sites.flatMap(({ tools }) => tools).map((tool) => [tool, [] as Finding[]]));
  for (const { tool, finding } of results) if (tool) findingsOf.get(tool)?.push(finding);
  const tools = sites.flatMap((site) =>
    site.tools.map((tool): ToolReport => {
      const place = locate(reportable(project, tool.at, site.importedAt ?? site.at));
      const found = [...(findingsOf.get(tool) ?? []), ...silencedIssues(tool, { site, config, project })];
      return { name: tool.name, ...place, framework: site.framework, ...verdictOf(tool, found) };
    }),
  );
  const failures = [...project.errors.values()].filter(({ file }) => project.isSelected(file));
  const findings = [
    ...new Map(results.map(({ finding }) => [identityOf(finding), finding])).values(),
    ...failures.filter(({ file }) => project.pastLimits.has(file)).map(limitFinding),
  ];
  const errors = failures.filter(({ file }) => !project.pastLimits.has(file));
  return { sites, results, audit: { tools, findings, errors, files: list.withSuppressions } };
}
