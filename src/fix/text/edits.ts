import type { TextEdit } from "../../model/change.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";

export const splice = (file: SourceFile, start: number, end: number, text = ""): TextEdit => ({
  file: file.path,
  start,
  end,
  text,
});

export const insertAt = (file: SourceFile, offset: number, text: string): TextEdit =>
  splice(file, offset, offset, text);

export const replace = ({ file, node }: At, text: string): TextEdit => splice(file, startOf(node), endOf(node), text);

export const wrap = ({ file, node }: At, before: string, after: string): TextEdit[] => [
  insertAt(file, startOf(node), before),
  insertAt(file, endOf(node), after),
];
