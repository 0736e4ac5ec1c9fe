import { createHash } from "node:crypto";
import { RULE_IDS } from "../config/rule-names.js";
import { RULES, type RuleId, type Severity } from "../rules/catalogue.js";
import { describe, nextStep } from "./findings.js";
import { ownVersion } from "./own-package.js";
import { brief, safeJson } from "./safe-text.js";
import type { Report } from "./types.js";

/** `score` is what GitHub's code scanning turns back into the same four severities. */
const LEVELS: Record<Severity, { level: string; score: string }> = {
  critical: { level: "error", score: "9.5" },
  high: { level: "error", score: "8.0" },
  medium: { level: "warning", score: "5.5" },
  low: { level: "note", score: "2.0" },
};

export function renderSarif(report: Report): string {
  const seen = new Map<string, number>();
  const results = report.findings.map((finding) => {
    const { rule, severity, tool, field, fixable, code, file, line, column } = finding;
    const identity = JSON.stringify([file, rule, tool ?? finding.message, field]);
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return {
      ruleId: rule,
      ruleIndex: RULE_IDS.indexOf(rule),
      level: LEVELS[severity].level,
      message: message([describe(finding), nextStep(finding)].filter(Boolean).join(" ")),
      locations: [location(file, line, column)],
      partialFingerprints: {
        "toolstrict/v1": `${createHash("sha256").update(identity).digest("hex").slice(0, 32)}:${seen.get(identity)}`,
      },
      properties: { severity, tool, field, code, fixable },
    };
  });
  const invocation = {
    executionSuccessful: report.errors.length === 0,
    toolExecutionNotifications: report.errors.map((error) => ({
      level: "error",
      message: message(error.message),
      locations: [location(error.file, error.line)],
    })),
  };
  const driver = { name: "toolstrict", version: ownVersion(), rules: RULE_IDS.map(describeRule) };
  return `${safeJson({
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, invocations: [invocation], columnKind: "utf16CodeUnits", results }],
  })}\n`;
}

function describeRule(id: RuleId): object {
  const { severity, code, why } = RULES[id];
  return {
    id,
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
