import { RULES } from "../rules/index.js";
import { count, firstRows, someOf } from "../schema/wording.js";
import { fixedByRule, groupByRule, nextStep, withoutCovered } from "./findings.js";
import { groupNotes, joinRepeats } from "./notes.js";
import { brief } from "./safe-text.js";
import { STANDINGS } from "./standing.js";
import type { Report } from "./types.js";
import { describeError, nextCommand, summarySentences } from "./wording.js";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;

export function renderMarkdown(report: Report, { scope }: { scope?: string } = {}): string {
  let page = "";
  for (const rows of [50, 20, 5, 1]) {
    page = renderPage(report, rows, scope);
    if (page.length <= MAX_LENGTH) break;
  }
  return page;
}

function renderPage(report: Report, limit: number, scope: string | undefined): string {
  const list = (rows: string[]): string => `- ${firstRows(rows, limit).join("\n- ")}`;
  const section = (title: string, rows: string[]): string[] => (rows.length > 0 ? [`### ${title}`, list(rows)] : []);

  const blocks = [
    "## toolstrict",
    summarySentences(report).join("  \n"),
    ...packageTable(report, limit),
    ...section("Errors", report.errors.map(describeError).map(code)),
    ...section("Warnings", report.warnings.map(describeError).map(code)),
    ...section(
      "Check before merging",
      groupNotes(report.review).map(({ at, sentence, tools }) =>
        at ? `${code(`${at.file}:${at.line}`)} ${text(sentence)}` : `${text(sentence)} ${someOf(tools, limit, text)}`,
      ),
    ),
    ...groupByRule(withoutCovered(report.findings)).flatMap(({ rule, severity, findings }) => [
      `### ${[code(rule), RULES[rule].code, severity, count(findings.length, "finding")].filter(Boolean).join(" · ")}`,
      RULES[rule].why,
      list(
        joinRepeats(findings).map(({ finding, sentence }) => {
          const step = finding.fixable ? undefined : nextStep(finding);
          const words = [sentence, ...(step ? [step] : [])].map(text).join(" ");
          return `${code(`${finding.file}:${finding.line}`)} ${words}${finding.fixable ? " _(fixable)_" : ""}`;
        }),
      ),
    ]),
    ...section(
      report.mode === "fix" ? "Fixed" : "Would fix",
      fixedByRule(report.fixed).map(([rule, findings]) => `${code(rule)}: ${count(findings.length, "finding")}`),
    ),
    ...section("Install", [...new Set(report.install.map(({ command }) => code(command)))]),
    text(nextCommand(report, scope)),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function packageTable({ packages }: Report, limit: number): string[] {
  if (packages.length < 2) return [];
  const rows = packages
    .toSorted((a, b) => b.findings - a.findings)
    .slice(0, limit)
    .map((row) => {
      // A table takes a pipe for the end of its cell even inside a code span.
      const cell = code(row.name.replace(/[\\|]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`));
      return `| ${[cell, ...STANDINGS.map((standing) => row[standing]), row.findings].join(" | ")} |`;
    });
  if (packages.length > limit) rows.push(`| … and ${packages.length - limit} more | | | | | |`);
  const head = "| Package | Strict | Validated but open | Unenforced | Unresolved | Findings |";
  return [[head, `| --- |${" ---: |".repeat(5)}`, ...rows].join("\n")];
}

/** Escapes do not stop GitHub's links and mentions, but a code span does: anything but plain prose goes in one. */
export function text(raw: string): string {
  const line = brief(raw);
  const parts = line.split("`");
  const isPlain =
    parts.length % 2 === 1 &&
    !line.includes("``") &&
    parts.every((part, index) => index % 2 === 1 || !/[\\*[\]<>&|~$@#]|:\S|www\./i.test(part));
  return isPlain ? parts.map((part, index) => (index % 2 ? part : part.replaceAll("_", "\\_"))).join("`") : code(raw);
}

export function code(raw: string): string {
  const line = brief(raw);
  const longest = Math.max(0, ...Array.from(line.matchAll(/`+/g), ([run]) => run.length));
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${line} ${fence}` : fence + line + fence;
}
