import { createHash } from "node:crypto";
import type { FileError, Severity } from "../model/audit.js";
import { RULES } from "../rules/index.js";
import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { describe, nextStep } from "./findings.js";
import { ownVersion } from "./own-package.js";
import { brief, safeJson } from "./safe-text.js";
import type { Report, ReportedFinding } from "./types.js";
import { isClean, summarySentences } from "./wording.js";

/** `score` is what GitHub's code scanning turns back into the same four severities. */
const LEVELS: Record<Severity, { level: string; score: string }> = {
  critical: { level: "error", score: "9.5" },
  high: { level: "error", score: "8.0" },
  medium: { level: "warning", score: "5.5" },
  low: { level: "note", score: "2.0" },
};

export function renderSarif(report: Report): string {
  const seen = new Map<string, number>();
  const rules = new Map<string, object>(RULE_IDS.map((rule) => [rule, describeRule(rule, RULES[rule].severity)]));
  for (const { rule, severity } of report.findings) {
    if (!rules.has(idOf(rule, severity))) rules.set(idOf(rule, severity), describeRule(rule, severity));
  }
  const ids = [...rules.keys()];
  const results = report.findings.map((finding) => {
    const { rule, severity, tool, field, fixable, code, file, line, column } = finding;
    const identity = JSON.stringify([finding.via?.file ?? file, rule, tool ?? finding.message, field]);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return {
      ruleId: idOf(rule, severity),
      ruleIndex: ids.indexOf(idOf(rule, severity)),
      level: LEVELS[severity].level,
      message: message([describe(finding), nextStep(finding)].filter(Boolean).join(" ")),
      locations: [location(file, line, column)],
      relatedLocations: relatedTo(finding),
      partialFingerprints: {
        "toolstrict/v1": `${createHash("sha256").update(identity).digest("hex").slice(0, 32)}:${seen.get(identity)}`,
      },
      properties: { rule, severity, tool, field, code, fixable },
    };
  });
  const headline = summarySentences(report).join(" ");
  const properties = { headline, summary: report.summary };
  const invocation = {
    executionSuccessful: report.errors.length === 0,
    toolExecutionNotifications: [
      ...report.errors.map((error) => notification("error", error)),
      ...report.warnings.map((warning) => notification("warning", warning)),
      // An empty list of results reads as a clean pass.
      ...(results.length === 0 && !isClean(report) ? [{ level: "warning", message: message(headline) }] : []),
    ],
  };
  const driver = { name: "toolstrict", version: ownVersion(), rules: [...rules.values()] };
  return `${safeJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations: [invocation], columnKind: "utf16CodeUnits", results, properties }],
  })}\n`;
}

/** GitHub reads a security severity from the rule alone, so a finding at another severity needs a rule of its own. */
const idOf = (rule: RuleId, severity: Severity): string =>
  severity === RULES[rule].severity ? rule : `${rule}/${severity}`;

function relatedTo({ via, alsoAt = [] }: ReportedFinding): object[] | undefined {
  const places = via ? [via, ...alsoAt] : alsoAt;
  return places.length > 0
    ? places.map(({ file, line, column }, id) => ({ id, ...location(file, line, column) }))
    : undefined;
}

function notification(level: string, { file, line, message: text }: FileError): object {
  return { level, message: message(text), locations: [location(file, line)] };
}

function describeRule(id: RuleId, severity: Severity): object {
  const { code, why } = RULES[id];
  return {
    id: idOf(id, severity),
    name: id,
    shortDescription: { text: code ? `${id} (${code})` : id },
    fullDescription: { text: why },
    help: { text: `${why} Run \`toolstrict explain ${id}\` for examples and the fix.` },
    defaultConfiguration: { level: LEVELS[severity].level },
    properties: { tags: ["security", ...(code ? [code] : [])], "security-severity": LEVELS[severity].score },
  };
}

/** SARIF reads `{0}` as a placeholder and `[text](target)` as a link, even in plain text. */
function message(raw: string): { text: string } {
  const text = brief(raw, 2000).replace(/[{}]/g, "$&$&");
  return { text: text.includes("](") ? text.replace(/[\\[\]]/g, "\\$&") : text };
}

function location(file: string, startLine?: number, startColumn?: number): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/") },
      region: startLine ? { startLine, startColumn } : undefined,
    },
  };
}
