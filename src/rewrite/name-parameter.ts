import type * as t from "@babel/types";
import type { TextEdit } from "../model/change.js";
import { endOf, startOf, type At } from "../source/parse.js";
import { insertAt } from "./edits.js";

/** Gives a function's first parameter a name. If it was a pattern, `unpacking` is the statement that takes its place. */
export function nameParameter({ file, node }: At<t.Function>, name: string): { edit: TextEdit; unpacking?: string } {
  const [pattern] = node.params;
  if (!pattern)
    return { edit: insertAt(file, file.text.indexOf("(", "key" in node ? endOf(node.key) : startOf(node)) + 1, name) };
  const annotation = "typeAnnotation" in pattern ? pattern.typeAnnotation : undefined;
  const [start, end] = [startOf(pattern), annotation ? startOf(annotation) : endOf(pattern)];
  return {
    edit: { file: file.path, start, end, text: name },
    unpacking: `const ${file.text.slice(start, end)} = ${name};`,
  };
}
