import type * as t from "@babel/types";
import { formatGenerated } from "../format/format.js";
import { indentAt } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { parentOf, statementsOf } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { insertAt, splice } from "./edits.js";
import { lineStart, startsLine, startWithComments } from "../../syntax/lines.js";
import { styleOf } from "./style.js";

/** The statement at `at` and those after it in its block. An arrow's expression body counts as one statement. */
export function statementsFrom(at: At): t.Statement[] {
  const list = statementsOf(parentOf(at).node);
  if (list) return list.slice(list.indexOf(at.node as t.Statement));
  return [
    at.node.type.endsWith("Statement")
      ? (at.node as t.Statement)
      : { type: "ExpressionStatement", expression: at.node as t.Expression, start: at.node.start, end: at.node.end },
  ];
}

/** Moves the later lines of a node further in, unless that would change the value of a template or a string. */
export function indentLines({ file, node }: At, unit: string): TextEdit[] {
  const text = textOf({ file, node });
  if ([...text.matchAll(/`[^`]*`/g)].some(([template]) => template.includes("\n")) || /\\\r?\n/.test(text)) return [];
  return [...text.matchAll(/\n(?=[ \t]*\S)/g)].map(({ index }) => insertAt(file, startOf(node) + index + 1, unit));
}

async function openBody(at: At, arrow: t.ArrowFunctionExpression, code: string): Promise<TextEdit[]> {
  const { file, node } = at;
  const style = styleOf(file);
  const outer = indentAt(file.text, startOf(arrow));
  const inner = outer + style.indent;
  const start = (node.extra?.parenStart as number | undefined) ?? startOf(node);
  const gap = /\s*$/.exec(file.text.slice(startOf(arrow), start))?.[0] ?? "";
  const statements = await formatGenerated(code, file.path, style, { indent: inner });
  return [
    splice(file, start - gap.length, start, ` {${style.eol}${statements}${inner}return `),
    ...(gap.includes("\n") || textOf(at).includes("`") ? [] : indentLines(at, style.indent)),
    insertAt(file, endOf(arrow), `${style.semicolons ? ";" : ""}${style.eol}${outer}}`),
  ];
}

/** Statements that are to stand above another. Without semicolons, one that opens with a bracket would continue them. */
export function endedBefore({ file, node }: At, statements: string): string {
  const joins = !/[;}]\s*$/.test(statements) && /[([`+\-/]/.test(file.text[startOf(node)] ?? "");
  return statements.trimEnd() + (joins ? ";" : "");
}

/**
 * Puts `code` before a statement and the comments above it, formatted as the file is.
 * Given an arrow's expression body, it turns that into a block.
 */
export async function insertStatements(at: At, code: string): Promise<TextEdit[]> {
  const { file, node } = at;
  const parent = parentOf(at).node;
  if (parent.type === "ArrowFunctionExpression" && node.type !== "BlockStatement") return openBody(at, parent, code);
  const style = styleOf(file);
  if (!startsLine(at)) return [insertAt(file, startOf(node), `${code.replaceAll("\n", " ")} `)];
  const start = startWithComments(at);
  const statements = await formatGenerated(code, file.path, style, { indent: indentAt(file.text, startOf(node)) });
  const followsBlankLine = file.text.slice(lineStart(file.text, start - 1), start).trim() === "";
  return [insertAt(file, start, endedBefore(at, statements) + style.eol.repeat(followsBlankLine ? 2 : 1))];
}
