import type { TracedSurvey } from "../facts/detach.js";
import { Planner } from "../fix/planner.js";
import { findSites } from "../frameworks/find-sites.js";
import { holdsDefinitions } from "../frameworks/json-definitions.js";
import { mayHoldTools } from "../frameworks/prefilter.js";
import { isConnectionGuard } from "../generated/connection/read.js";
import type { Audit, FileError, Finding, ToolReport } from "../model/audit.js";
import { isGuarded, isListedInFull, type Server } from "../model/server.js";
import type { Site, Tool } from "../model/site.js";
import { ALL_RULES } from "../rules/index.js";
import type { RuleContext } from "../rules/rule.js";
import { groupBy } from "../schema/collections.js";
import { locate, type At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { isJsonPath } from "../workspace/extensions.js";
import { relativePath } from "../workspace/paths.js";
import { applyChoices, lowerPartialSearch, omittedFor, reportServers } from "./connection/apply.js";
import { chooseEnforcement, type Choice } from "./connection/choose.js";
import { closeAtServers, keepStubbedCalls } from "./connection/raw-shapes.js";
import { placesIn } from "./places.js";
import { guardResults, isWantedIn, resultsOf, type Result, type Settings } from "./results.js";
import { isHardening, verdictOf } from "./status.js";
import { lowerUnreached } from "./unreached.js";

export interface Analysis extends TracedSurvey {
  results: Result[];
  choices: Map<Server, Choice>;
  audit: Audit;
}

/** What the prefilter found. It stays the same from one pass of a fix to the next. */
interface Prefiltered {
  candidates: string[];
  withSuppressions: string[];
}

const SURELY_FITS = 100_000;

export function prefilter(project: Project): Prefiltered {
  const list: Prefiltered = { candidates: [], withSuppressions: [] };
  for (const path of [...project.pkg.files, ...project.pkg.jsonFiles]) {
    if (project.isRuledOut(path)) continue;
    const text = project.text(path);
    const isHit = isJsonPath(path) ? holdsDefinitions(project, path) : mayHoldTools(text) && !isConnectionGuard(text);
    if (isHit || project.problem(path)?.kind === "unreadable") list.candidates.push(path);
    if (!text.includes("toolstrict-ignore")) continue;
    // Finding its comments takes a parse later on, so a large file must first be seen to fit in memory.
    if (text.length < SURELY_FITS || project.peek(path)) list.withSuppressions.push(path);
  }
  return list;
}

/** A rule that the config turns off finds nothing, and the tool is no stricter for that. */
function silencedIssues(tool: Tool, context: RuleContext): Pick<Finding, "rule" | "severity">[] {
  const off = ALL_RULES.filter((rule) => isHardening(rule) && context.config.rules[rule.id] === "off");
  const allOn = { ...context, config: { ...context.config, rules: {} } };
  return off.flatMap(({ id, severity: usual, checkTool }) =>
    (checkTool?.(tool, allOn) ?? []).map(({ severity = usual }) => ({ rule: id, severity })),
  );
}

const unreadFindings = (error: FileError): Finding[] =>
  ALL_RULES.flatMap(({ id: rule, severity, checkUnread }) => {
    const place = { file: error.file, line: 1, column: 1 };
    return checkUnread ? [{ rule, severity, tool: null, ...place, ...checkUnread(error), fixable: false }] : [];
  });

/** A tool's definition does not show which of several servers or loops leaves it unchecked, so its finding says. */
function nameSites(project: Project, results: Result[], sites: Site[]): void {
  const unchecked = results.filter(({ finding, tool }) => tool && finding.rule === "unvalidated-input");
  for (const alike of groupBy(unchecked, ({ finding }) => finding.tool + finding.message).values()) {
    const own = new Set(alike.map(({ site }) => site.at));
    const others = sites.filter(
      ({ at, tools }) =>
        ![...own].some(({ node }) => node === at.node) &&
        tools.some(({ name, usage }) => usage && name === alike[0]?.finding.tool),
    );
    if (others.length === 0) continue;
    const nameOf = (at: At): string =>
      relativePath(project.pkg.root, at.file.path) +
      (others.some((other) => other.at.file === at.file) ? `:${locate(at).line}` : "");
    const names = [...new Set([...own].map(nameOf))].join(" and ");
    for (const { finding } of alike) finding.message += ` That holds for the calls that come by way of ${names}.`;
  }
}

const keyOf = ({ rule, tool, file, line, column, via, identity, message }: Finding): string =>
  [rule, tool, file, line, column, via?.file, via?.line, identity?.fields, message].join("\0");

/** `settled` holds what an earlier try at a fix has found out about the servers. */
export function analyse(
  project: Project,
  list: Prefiltered,
  settings: Settings,
  settled?: ReadonlyMap<string, Choice>,
): Analysis {
  const { config } = settings;
  const survey = findSites(project, list.candidates);
  const { sites } = survey;
  const allTools = sites.flatMap(({ tools }) => tools);
  const contextOf = (site: Site): RuleContext => ({ site, config, tools: allTools });
  const planner = new Planner(project, config, survey);
  const placeOf = placesIn(project, sites);
  const bySite = sites.flatMap((site) => resultsOf(contextOf(site), planner, placeOf));
  const inSource = closeAtServers(project, sites, bySite, settings);
  const choices = chooseEnforcement(project, sites, inSource, {
    mode: settings.inline ? "source" : config.enforce,
    settled,
    isWanted: (result) => isWantedIn(project, settings, result),
  });
  const results = [
    ...lowerPartialSearch(keepStubbedCalls(project, applyChoices(inSource, choices)), sites),
    ...guardResults(project, sites, placeOf, settings),
  ];
  nameSites(project, results, sites);
  const findingsOf = new Map(allTools.map((tool) => [tool, [] as Finding[]]));
  for (const { tool, finding } of results) if (tool) findingsOf.get(tool)?.push(finding);
  const tools = sites.flatMap((site) =>
    site.tools.map((tool): ToolReport => {
      const place = placeOf(tool.at, site, tool);
      const found = [...(findingsOf.get(tool) ?? []), ...silencedIssues(tool, contextOf(site))];
      const guard = isGuarded(site) && isListedInFull(tool) ? { omitted: omittedFor(site, tool) } : undefined;
      return { name: tool.name, ...place, framework: site.framework, ...verdictOf(tool, found, guard) };
    }),
  );
  // After the verdicts, since a tool is no stricter for being out of use.
  lowerUnreached(project, results, sites);
  const failures = [...project.errors.values()].filter(({ file }) => project.isSelected(file));
  const findings = [
    ...new Map(results.map(({ finding }) => [keyOf(finding), finding])).values(),
    ...failures.filter(({ file }) => project.pastLimits.has(file)).flatMap(unreadFindings),
  ];
  const errors = failures.filter(({ file }) => !project.pastLimits.has(file));
  const siblingFiles = [...new Set(findings.map(({ file }) => file))].filter(
    (file) => !project.isSelected(file) && project.text(file).includes("toolstrict-ignore"),
  );
  const servers = reportServers(sites, choices).filter(({ file }) => project.isSelected(file));
  const audit = { tools, servers, findings, errors, files: list.withSuppressions, siblingFiles };
  return { ...survey, results, choices, audit };
}
