import { startOf } from "../syntax/parse.js";
import type { Splice } from "./options.js";
import type { ToolPlan } from "./plan-tools.js";
import type { GuardFile } from "./read.js";
import { applySplices } from "./splices.js";
import { listOf, type Row } from "./table.js";

export function rowCode(key: string, name: string): string {
  return `[${JSON.stringify(key)}, ${name}]`;
}

/** The generated rows that no tool has any more. */
export function obsoleteRows({ rows }: GuardFile, tools: readonly ToolPlan[], keep: readonly string[]): Set<Row> {
  const keys = new Set([...keep, ...tools.flatMap(({ entry }) => [entry.key, ...(entry.aliases ?? [])])]);
  const kept = new Set(rows.filter((row) => keep.includes(row.key)).map((row) => row.schema));
  const isUnedited = (row: Row): boolean =>
    row.isDangling || (row.isGenerated && !row.schema?.isUsers && !kept.has(row.schema));
  return new Set(rows.filter((row) => !keys.has(row.key) && isUnedited(row)));
}

/** The table's new code, with the user's rows and comments still in it. Undefined where it stays as it is. */
export function updateTable(
  text: string,
  file: GuardFile,
  tools: readonly ToolPlan[],
  obsolete: ReadonlySet<Row>,
): string | undefined {
  const { table } = file;
  const list = listOf(table);
  if (!table || !list) return undefined;
  const rows = new Map(file.rows.map((row) => [row.key, row]));
  const splices: Splice[] = [];
  const added: string[] = [];

  for (const { keys, name } of tools) {
    for (const key of keys) {
      const value = rows.get(key)?.value;
      if (!value) added.push(rowCode(key, name));
      else if (value.type === "Identifier" && value.name !== name) {
        splices.push({ start: startOf(value), end: value.end ?? 0, text: name });
      }
    }
  }

  const commaAfter = (offset: number): number | undefined => {
    const comma = /(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/[^\n]*\n)*,/y;
    comma.lastIndex = offset;
    return comma.test(text) ? comma.lastIndex - 1 : undefined;
  };
  for (const { node } of obsolete) {
    const end = node.end ?? 0;
    const start = startOf(node);
    const comments = table.comments.filter((comment) => startOf(comment) > start && startOf(comment) < end);
    const indent = /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, start - 80), start))?.[0].length ?? 0;
    const comma = commaAfter(end);
    const isAlone = comments.length === 0 && /^,?\r?\n/.test(text.slice(end, end + 3));
    const saved = comments.map((comment) => `${text.slice(startOf(comment), comment.end)}\n`).join("");
    splices.push({ start: isAlone ? start - indent : start, end, text: saved });
    if (comma !== undefined) splices.push({ start: comma, end: comma + 1, text: "" });
  }

  if (added.length > 0) {
    const last = list.elements.at(-1);
    const isLastKept = last && ![...obsolete].some((row) => row.node === last);
    const lastEnd = last?.end ?? 0;
    if (isLastKept && commaAfter(lastEnd) === undefined) splices.push({ start: lastEnd, end: lastEnd, text: "," });
    const close = (list.end ?? 0) - 1;
    splices.push({ start: close, end: close, text: `${added.join(",\n")}\n` });
  }
  // Only format 1 had a stamp on the table.
  if (splices.length === 0 && !table.stamp) return undefined;
  const after = applySplices(text.slice(0, table.end), splices);
  return after.slice(table.stamp ? after.indexOf("\n", table.start) + 1 : table.start);
}
