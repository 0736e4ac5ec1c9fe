import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { RULES } from "../rules/index.js";
import type { Severity } from "../model/audit.js";
import { UsageError } from "../workspace/usage-error.js";
import { didYouMean } from "./suggest.js";

/** The most severe comes first. */
export const SEVERITIES: readonly Severity[] = ["critical", "high", "medium", "low"];

const BY_NAME = new Map<string, RuleId>(
  RULE_IDS.flatMap((id) => [id, RULES[id].code ?? id].map((name) => [name, id] as const)),
);

export function isAtLeast(severity: Severity, floor: Severity | "none"): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor as Severity);
}

/** Takes a rule's id or its SkillAudit code. */
export function findRule(name: string): RuleId | undefined {
  return BY_NAME.get(name.toLowerCase()) ?? BY_NAME.get(name.toUpperCase());
}

export function describeUnknownRule(name: string): string {
  const hint = didYouMean(name, [...BY_NAME.keys()]) ?? "`toolstrict explain` lists the rules.";
  return `"${name}" is not a rule. ${hint}`;
}

export function requireRule(name: string): RuleId {
  const rule = findRule(name);
  if (!rule) throw new UsageError(describeUnknownRule(name));
  return rule;
}
