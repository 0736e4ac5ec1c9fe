import picocolors from "picocolors";
import { brief } from "../../report/safe-text.js";
import { count, firstRows } from "../../schema/wording.js";
import type { VerifyReport } from "../types.js";
import { entriesOf } from "./failures.js";
import { type NamedList, changeLists, disagreementLists, nextStep, rowsOf, summarySentences } from "./wording.js";

const SHORT = { rows: 20, failures: 8, items: 5, call: 600, text: 200 };
const VERBOSE = { rows: Infinity, failures: Infinity, items: Infinity, call: Infinity, text: 2000 };

export function renderVerifyText(report: VerifyReport, { color = false, verbose = false }): string {
  const { bold, dim, green, red, yellow } = picocolors.createColors(color);
  const limits = verbose ? VERBOSE : SHORT;

  const { entries, more } = entriesOf(report, limits.failures);
  const failures = entries.map(({ tool, title, field, details }) => [
    `${red("✗")} ${bold(brief(tool, 80))} ${title}${field ? ` at ${brief(field, 120)}` : ""}`,
    ...details.map(
      ([label, text]) => `    ${dim(label.padEnd(6))} ${brief(text, label === "call" ? limits.call : limits.text)}`,
    ),
  ]);
  if (more > 0) failures.push([`… and ${count(more, "more failure")}; --verbose lists them all.`]);

  const { head, rows, rest } = rowsOf(report, limits.rows);
  const width = Math.max(4, ...rows.map(({ cells }) => brief(cells[0], 60).length));
  const line = ([tool = "", bad = "", good = "", verdict = ""]: string[], paint: (text: string) => string): string =>
    [
      brief(tool, 60).padEnd(width),
      bad.padStart(head[1]!.length),
      good.padStart(head[2]!.length),
      paint(brief(verdict)),
    ].join("  ");
  const table = rows.map(({ cells, isSound }) => line(cells, isSound ? green : red));

  const list = ([title, items]: NamedList): string[] => [
    `  ${title}:`,
    ...firstRows(items, limits.items).map((item) => `    ${brief(item, 200)}`),
  ];
  const changes = report.listChanges && changeLists(report.listChanges);
  const disagreements = disagreementLists(report);
  const blocks = [
    ...failures,
    table.length > 0 ? [dim(line(head, String)), ...table, rest] : [],
    changes ? [`${bold("tools/list:")} ${changes.size}`, ...changes.lists.flatMap(list)] : [],
    disagreements.length > 0 ? [bold("Where `toolstrict check` is wrong:"), ...disagreements.flatMap(list)] : [],
    report.warnings.map((warning) => `${yellow("warning:")} ${brief(warning, 1200)}`),
    [
      bold(summarySentences(report).join(" ")),
      report.saved !== undefined && `Saved ${count(report.summary.goodCalls, "good call")} to ${brief(report.saved)}.`,
      nextStep(report),
    ],
  ];
  return `${blocks
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n")}\n`;
}
