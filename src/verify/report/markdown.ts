import { code, text } from "../../report/markdown.js";
import { brief } from "../../report/safe-text.js";
import { count, firstRows } from "../../schema/wording.js";
import type { VerifyReport } from "../types.js";
import { entriesOf } from "./failures.js";
import { type NamedList, changeLists, disagreementLists, nextStep, rowsOf, summarySentences } from "./wording.js";

/** These keep the page within one GitHub comment. */
const LIMITS = { rows: 50, failures: 12, items: 10 };

export function renderVerifyMarkdown(report: VerifyReport): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`### ${title}`, lines.join("\n")] : [];
  const list = ([title, items]: NamedList): string[] => {
    const rows = items.map((item) => code(brief(item, 120)));
    return [`- ${title}`, ...firstRows(rows, LIMITS.items).map((row) => `  - ${row}`)];
  };
  const { entries, more } = entriesOf(report, LIMITS.failures);
  const failures = entries.flatMap(({ tool, title, field, details }) => [
    `- ${code(tool)} ${title}${field ? ` at ${code(field)}` : ""}`,
    ...details.map(([label, detail]) => `  - ${label}: ${code(label === "call" ? detail : brief(detail, 200))}`),
  ]);
  const changes = report.listChanges && changeLists(report.listChanges);
  const blocks = [
    "## toolstrict verify",
    summarySentences(report).join("  \n"),
    ...table(report),
    ...section("Failures", more > 0 ? [...failures, `- … and ${count(more, "more failure")}`] : failures),
    ...section("`tools/list`", changes ? [`- Size: ${changes.size}`, ...changes.lists.flatMap(list)] : []),
    ...section("Where `toolstrict check` is wrong", disagreementLists(report).flatMap(list)),
    ...section(
      "Warnings",
      report.warnings.slice(0, LIMITS.items).map((warning) => `- ${text(warning)}`),
    ),
    nextStep(report),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function table(report: VerifyReport): string[] {
  const { head, rows, rest = "" } = rowsOf(report, LIMITS.rows);
  if (rows.length === 0) return [];
  // A table takes a pipe for the end of its cell even inside a code span.
  const inCell = (raw: string): string => brief(raw, 100).replaceAll("|", "\\u007c");
  const body = rows.map(({ cells: [tool, bad, good, verdict] }) => [
    code(inCell(tool)),
    bad,
    good,
    text(inCell(verdict)),
  ]);
  return [[head, ["---", "---:", "---:", "---"], ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n"), rest];
}
