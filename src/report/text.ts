import picocolors from "picocolors";
import { isAtLeast } from "../config/rule-names.js";
import { RULES } from "../rules/index.js";
import { type Location, type Severity } from "../model/audit.js";
import { groupBy } from "../schema/collections.js";
import { count, someOf } from "../schema/wording.js";
import {
  fixedByRule,
  FRAMED_PER_RULE,
  groupByRule,
  nextStep,
  placeKey,
  type RuleGroup,
  withoutCovered,
} from "./findings.js";
import { groupNotes, joinRepeats } from "./notes.js";
import { brief, visible } from "./safe-text.js";
import { STANDINGS } from "./standing.js";
import type { Excerpt, PackageSummary, Report } from "./types.js";
import { nextCommand, summarySentences, traceHint } from "./wording.js";

export interface TextOptions {
  color?: boolean;
  /** Lists everything, however long. */
  verbose?: boolean;
  /** See `nextCommand`. */
  scope?: string;
}

type Colors = ReturnType<typeof picocolors.createColors>;

/** How many findings of one rule get a code frame, and how many are listed at all. */
const FAILING = { framed: FRAMED_PER_RULE, listed: 20 };
const PASSING = { framed: 0, listed: 5 };
const LISTED_ROWS = 25;

export function renderText(report: Report, options: TextOptions = {}): string {
  const { verbose = false } = options;
  const colors = picocolors.createColors(options.color ?? false);
  const blocks = [
    ...groupByRule(withoutCovered(report.findings)).map((group) => {
      const limits = isAtLeast(group.severity, report.failOn === "none" ? "medium" : report.failOn) ? FAILING : PASSING;
      return ruleBlock(group, verbose ? { framed: Infinity, listed: Infinity } : limits, colors);
    }),
    ...changeSections(report).map(([title, rows]) => section(title, rows, verbose, colors)),
    reviewSection(report, verbose, colors),
    section(...installSection(report), verbose, colors),
    packageTable(report.packages, verbose, colors),
  ];
  const body = blocks.filter((lines) => lines.length > 0).map((lines) => `${lines.join("\n")}\n\n`);
  return body.join("") + renderTextSummary(report, options);
}

export function renderTextSummary(report: Report, { color = false, scope }: TextOptions = {}): string {
  const lines = summarySentences(report);
  if (report.updatedBaseline) lines.push(`Wrote ${visible(report.updatedBaseline)}.`);
  const hint = traceHint(report, scope);
  if (hint) lines.push(visible(hint));
  lines.push(picocolors.createColors(color).bold(visible(nextCommand(report, scope))));
  return `${lines.join("\n")}\n`;
}

function ruleBlock({ rule, severity, findings }: RuleGroup, limits: typeof FAILING, colors: Colors): string[] {
  const { code, why } = RULES[rule];
  const label = colors.bold(`${paint(severity, colors)(severity)} ${rule}`);
  const lines = [
    `${label}${code ? ` (${code})` : ""} ${colors.dim(`· ${count(findings.length, "finding")}`)}`,
    why,
    "",
  ];
  let lastStep: string | undefined;
  const rows = joinRepeats(findings, limits.listed === Infinity);
  for (const [index, { finding, sentence }] of rows.slice(0, limits.listed).entries()) {
    const excerpt = index < limits.framed ? finding.excerpt : undefined;
    const step = nextStep(finding);
    lines.push(`  ${colors.cyan(place(finding))}  ${brief(sentence)}`);
    if (excerpt) lines.push(...frame(excerpt, finding.line, paint(severity, colors), colors));
    if (excerpt && finding.via) lines.push(colors.dim(`    found at ${place(finding.via)}`));
    if (finding.alsoAt) lines.push(colors.dim(`    also at ${briefList(finding.alsoAt.map(place), 3)}`));
    if (step && step !== lastStep) lines.push(`    ${colors.green("→")} ${brief(step)}`);
    if (excerpt) lines.push("");
    lastStep = step;
  }
  if (lines.at(-1) === "") lines.pop();
  const hidden = rows.slice(limits.listed).reduce((sum, { amount }) => sum + amount, 0);
  return [...lines, ...more(hidden, colors)];
}

function frame(excerpt: Excerpt, line: number, accent: (text: string) => string, colors: Colors): string[] {
  const width = String(excerpt.firstLine + excerpt.lines.length - 1).length;
  const gutter = (label: string): string => colors.dim(`    ${label.padStart(width)} │`);
  return excerpt.lines.flatMap((text, index) => {
    const number = excerpt.firstLine + index;
    const row = `${gutter(String(number))} ${text}`;
    return number === line ? [row, `${gutter("")} ${" ".repeat(excerpt.caret)}${accent("^")}`] : [row];
  });
}

type Section = [title: string, rows: string[]];

function changeSections({ mode, fixed, changes }: Report): Section[] {
  const done = mode === "fix";
  return [
    [
      done ? "Fixed" : "Would fix",
      fixedByRule(fixed).map(([rule, findings]) => {
        const tools = [...new Set(findings.flatMap(({ tool }) => tool ?? []))];
        return `${rule} (${findings.length})${tools.length > 0 ? `: ${briefList(tools, 4)}` : ""}`;
      }),
    ],
    [done ? "Changed" : "Would change", changes.map(({ file, created }) => (created ? `${file} (new)` : file))],
  ];
}

/** It names every tool: a note that is cut here would not come back on a second run, which has nothing left to fix. */
function reviewSection({ review }: Report, verbose: boolean, colors: Colors): string[] {
  const rows = groupNotes(review, verbose).flatMap(({ at, sentence, tools }) =>
    at ? [`  ${place(at)}  ${brief(sentence)}`] : [`  ${brief(sentence)}`, colors.dim(`    ${tools.join(", ")}`)],
  );
  return rows.length > 0 ? [colors.bold("Check before merging"), ...rows] : [];
}

function installSection({ mode, install }: Report): Section {
  return [
    mode === "fix" ? "Install the new dependency" : "Would need an install",
    [...groupBy(install, (step) => step.command)].map(([command, steps]) => {
      const folders = steps.map((step) => step.package);
      return folders.join() === "." ? command : `${command}  (for ${briefList(folders, 4)})`;
    }),
  ];
}

const briefList = (names: string[], limit: number): string => someOf(names, limit, (name) => brief(name, 160));

function section(title: string, rows: string[], verbose: boolean, colors: Colors): string[] {
  if (rows.length === 0) return [];
  const limit = verbose ? Infinity : LISTED_ROWS;
  const shown = rows.slice(0, limit).map((row) => `  ${brief(row)}`);
  return [colors.bold(title), ...shown, ...more(rows.length - limit, colors)];
}

function packageTable(packages: PackageSummary[], verbose: boolean, colors: Colors): string[] {
  if (packages.length < 2) return [];
  const limit = verbose ? Infinity : LISTED_ROWS;
  const worstFirst = packages.toSorted(
    (a, b) =>
      b.errors - a.errors ||
      b.tools - b.enforced - (a.tools - a.enforced) ||
      b.open - a.open ||
      b.findings - a.findings,
  );
  const rows = [
    ["Package", "Strict", "Open", "Unenforced", "Unresolved", "Findings", "Fixed", "Errors"],
    ...worstFirst
      .slice(0, limit)
      .map((row) => [
        brief(row.name, 60),
        ...[...STANDINGS.map((standing) => row[standing]), row.findings, row.fixed, row.errors].map(String),
      ]),
  ];
  const columns = [...rows[0]!.keys()].filter(
    (column) => column < 6 || rows.slice(1).some((row) => row[column] !== "0"),
  );
  const widths = columns.map((column) => rows.reduce((width, row) => Math.max(width, row[column]!.length), 0));
  const [head = "", ...body] = rows.map((row) =>
    columns.map((column, at) => row[column]![at === 0 ? "padEnd" : "padStart"](widths[at]!)).join("  "),
  );
  return [colors.bold(head), ...body, ...more(packages.length - limit, colors)];
}

function more(hidden: number, colors: Colors): string[] {
  return hidden > 0 ? [colors.dim(`  … and ${hidden} more; --verbose lists them all`)] : [];
}

const place = (location: Location): string => visible(placeKey(location));

function paint(severity: Severity, colors: Colors): (text: string) => string {
  return { critical: colors.red, high: colors.red, medium: colors.yellow, low: colors.blue }[severity];
}
