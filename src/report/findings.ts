import { SEVERITIES } from "../config/rule-names.js";
import type { Finding, Location, Severity } from "../model/audit.js";
import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { groupBy } from "../schema/collections.js";
import type { ReportedFinding } from "./types.js";

export interface RuleGroup {
  rule: RuleId;
  severity: Severity;
  findings: ReportedFinding[];
}

/**
 * One entry for one cause: leaves out a finding whose covering finding is among `findings`. One that is more severe
 * than its cover stays, since it may be what fails the run.
 */
export function withoutCovered(findings: ReportedFinding[]): ReportedFinding[] {
  const key = (finding: ReportedFinding, rule: RuleId): string => `${rule} ${finding.package}\0${finding.tool ?? "\0"}`;
  const covers = new Set(findings.map(({ coveredBy }) => coveredBy));
  const ranks = new Map<string, number>();
  for (const finding of findings) if (covers.has(finding.rule)) ranks.set(key(finding, finding.rule), rank(finding));
  return findings.filter(
    (finding) => !finding.coveredBy || (ranks.get(key(finding, finding.coveredBy)) ?? Infinity) > rank(finding),
  );
}

/** The most severe group comes first. */
export function groupByRule(findings: ReportedFinding[]): RuleGroup[] {
  return [...groupBy(findings, ({ rule, severity }) => `${rule} ${severity}`).values()]
    .map((group) => ({ rule: group[0]!.rule, severity: group[0]!.severity, findings: group }))
    .sort((a, b) => rank(a) - rank(b) || RULE_IDS.indexOf(a.rule) - RULE_IDS.indexOf(b.rule));
}

/** Once findings are fixed, their severities no longer set them apart. */
export function fixedByRule(fixed: ReportedFinding[]): [RuleGroup["rule"], ReportedFinding[]][] {
  const sorted = groupByRule(fixed).flatMap(({ findings }) => findings);
  return [...groupBy(sorted, ({ rule }) => rule)];
}

export const byPackage = <T extends { package: string }>(items: T[]): Map<string, T[]> =>
  groupBy(items, (item) => item.package);

/** How many findings of one rule the short text report gives a code frame. */
export const FRAMED_PER_RULE = 2;

export const placeKey = ({ file, line, column }: Location): string => `${file}:${line}:${column}`;

const rank = ({ severity }: { severity: Severity }): number => SEVERITIES.indexOf(severity);

export const worstFirst = <T extends { severity: Severity }>(items: T[]): T[] =>
  items.toSorted((a, b) => rank(a) - rank(b));

/** The message, led by the tool's name unless it already holds it. */
export function describe({ tool, message }: Pick<Finding, "tool" | "message">): string {
  const isNamed = tool === null || ['"', "`", "'"].some((quote) => message.includes(quote + tool + quote));
  return isNamed ? message : `${tool}: ${message}`;
}

export function nextStep({
  advice,
  fixable,
  unsafeFix,
}: Pick<Finding, "advice" | "fixable" | "unsafeFix">): string | undefined {
  if (fixable) return "`toolstrict fix` closes this.";
  if (unsafeFix) return [advice, "`toolstrict fix --unsafe` closes this."].filter(Boolean).join(" ");
  return advice;
}
