import { visible } from "./safe-text.js";
import type { Excerpt } from "./types.js";

const WIDTH = 110;
const LEAD = 30;

export function splitLines(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n|[\n\r\u2028\u2029]/);
}

/** The finding's line and its two neighbours. A long line is cut to a window round the column. */
export function excerptAt(lines: string[], line: number, column: number): Excerpt | undefined {
  const source = lines[line - 1];
  if (source === undefined) return undefined;
  const offset = Math.min(Math.max(column - 1, 0), source.length);
  const from = offset > WIDTH - LEAD ? offset - LEAD : 0;
  const show = (text: string, to: number): string =>
    (from > 0 && text.length > from ? "…" : "") + visible(text.slice(from, to).replaceAll("\t", "  "));
  const firstLine = line > 1 && lines[line - 2]!.trim() !== "" ? line - 1 : line;
  const lastLine = lines[line]?.trim() ? line + 1 : line;
  return {
    firstLine,
    lines: lines
      .slice(firstLine - 1, lastLine)
      .map((text) => show(text, from + WIDTH) + (text.length > from + WIDTH ? "…" : "")),
    caret: show(source, offset).length,
  };
}
