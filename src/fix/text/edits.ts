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
