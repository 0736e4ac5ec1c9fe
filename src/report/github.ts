import { isAtLeast } from "../config/rule-names.js";
import { RULES } from "../rules/index.js";
import { describe, nextStep, withoutCovered, worstFirst } from "./findings.js";
import { brief, visible } from "./safe-text.js";
import type { Report } from "./types.js";
import { summarySentences } from "./wording.js";

type Properties = Record<string, string | number | undefined>;

/** Workflow commands for GitHub Actions. It shows only the first few of a step, so the worst come first. */
export function renderGithub(report: Report): string {
  const errors = report.errors.map(({ file, line, message }) =>
    annotation("error", { file, line, title: "toolstrict" }, [message]),
  );
  const findings = worstFirst(withoutCovered(report.findings)).map((finding) => {
    const { file, line, column, rule, code, severity } = finding;
    const level = isAtLeast(severity, report.failOn) ? "error" : severity === "low" ? "notice" : "warning";
    const title = code ? `${rule} (${code})` : rule;
    return annotation(level, { file, line, col: column, title }, [
      describe(finding),
      RULES[rule].why,
      nextStep(finding),
    ]);
  });
  const notes = report.review.map((note) =>
    annotation("notice", { file: note.file, line: note.line, title: "Check before merging" }, [describe(note)]),
  );
  return `${[...errors, ...findings, ...notes, ...summarySentences(report)].join("\n")}\n`;
}

function annotation(level: string, properties: Properties, lines: (string | undefined)[]): string {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${visible(String(value)).replace(/[%:,]/g, encodeURIComponent)}`);
  const body = lines.filter((line) => line !== undefined).map((line) => brief(line).replaceAll("%", "%25"));
  return `::${level} ${pairs.join(",")}::${body.join("%0A")}`;
}
