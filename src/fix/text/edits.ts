import type { TextEdit } from "../../model/change.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";

export const insertAt = (file: SourceFile, offset: number, text: string): TextEdit => ({
  file: file.path,
  start: offset,
  end: offset,
  text,
});

export const replace = ({ file, node }: At, text: string): TextEdit => ({
  file: file.path,
  start: startOf(node),
  end: endOf(node),
  text,
});

export const wrap = ({ file, node }: At, before: string, after: string): TextEdit[] => [
  insertAt(file, startOf(node), before),
  insertAt(file, endOf(node), after),
];

export const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;

/** Where the line that holds `offset` ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const next = text.indexOf("\n", offset);
  return next < 0 ? text.length : text[next - 1] === "\r" ? next - 1 : next;
}

export const startsLine = ({ file, node }: At): boolean =>
  /^\s*$/.test(file.text.slice(lineStart(file.text, startOf(node)), startOf(node)));
