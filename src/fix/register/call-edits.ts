import type * as t from "@babel/types";
import type { RegisterCall, SchemaArgument } from "../../model/register-call.js";
import { indentAt } from "../../syntax/style.js";
import { schemaNameFor as schemaNameForKey } from "../../generated/table.js";
import type { TextEdit } from "../../model/change.js";
import { insertAt, replace, wrap } from "../text/edits.js";
import { lineEnd, lineStart, startsLine } from "../../syntax/lines.js";
import { braced, styleOf } from "../text/style.js";
import { parentOf, statementOf, unwrap } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";

export function replaceSchema({ at, kind }: SchemaArgument, code: string): TextEdit {
  if (kind === "config") return replace(at, braced(`...${textOf(at)}, inputSchema: ${code}`, styleOf(at.file)));
  return replace(at, kind === "shorthand" ? `inputSchema: ${code}` : code);
}

/** A node's extent with any parentheses around it. */
function extentOf({ file, node }: At): { start: number; end: number } {
  const start = (node.extra?.parenStart as number | undefined) ?? startOf(node);
  let end = endOf(node);
  for (const _ of file.text.slice(start, startOf(node)).matchAll(/\(/g)) end = file.text.indexOf(")", end) + 1;
  return { start, end };
}

/** The starts of the lines that some arguments run on to, less those inside a string, whose value would change. */
function lineStartsIn(file: SourceFile, nodes: t.Node[]): number[] {
  const texts: t.Node[] = [];
  for (const root of nodes) {
    walk(root, (node) => void ((node.type === "TemplateElement" || node.type === "StringLiteral") && texts.push(node)));
  }
  const start = startOf(nodes[0] as t.Node);
  return [...file.text.slice(start, endOf(nodes.at(-1) as t.Node)).matchAll(/\n(?=[ \t]*\S)/g)]
    .map(({ index }) => start + index + 1)
    .filter((offset) => !texts.some((text) => startOf(text) < offset && offset <= endOf(text)));
}

/** Turns `tool(name, description, schema, annotations, cb)` into `registerTool`, around the edits to its schema. */
export function toConfigStyle({ at, style, schemaIndex }: RegisterCall, schemaEdits: TextEdit[]): TextEdit[] {
  if (style === "config") return schemaEdits;
  const { file, node: call } = at;
  const { eol, indent, trailingCommas, bracketSpacing } = styleOf(file);
  const middle = call.arguments.slice(1, call.arguments.at(-1)?.type === "ObjectExpression" ? -2 : -1);
  const keys = ["description", "inputSchema", "annotations"].slice(2 - schemaIndex);
  const extents = middle.map((node) => extentOf({ file, node }));
  const [start, end] = [extents[0]?.start ?? 0, extents.at(-1)?.end ?? 0];
  const lines = lineStartsIn(file, middle).filter((line) => !schemaEdits.some((e) => e.start < line && line < e.end));
  const isExpanded = lines.length > 0 && middle.every((node) => startsLine({ file, node }));
  const outer = eol + indentAt(file.text, start);
  const space = bracketSpacing ? " " : "";

  const labels = middle.flatMap((node, index) => {
    const isShorthand = textOf({ file, node }) === keys[index] && (index + 1 !== schemaIndex || !schemaEdits.length);
    return isShorthand ? [] : insertAt(file, extents[index]?.start ?? 0, `${keys[index]}: `);
  });
  const { property, computed } = unwrap(call.callee) as t.MemberExpression;
  return [
    replace({ file, node: property }, computed ? '"registerTool"' : "registerTool"),
    insertAt(file, start, `{${isExpanded ? outer + indent : space}`),
    ...(isExpanded ? lines.map((line) => insertAt(file, line, indent)) : []),
    ...labels,
    ...schemaEdits,
    insertAt(file, end, isExpanded ? `${trailingCommas ? "," : ""}${outer}}` : `${space}}`),
  ];
}

const WHY_ASSIGNED = "// Unlike its shape, this refuses unknown keys.";

/** Says why a tool is given its schema twice, at the end of the first statement of the file that does so. */
function explainAssignment(call: At): TextEdit[] {
  const { file, node } = statementOf(call);
  const isLastOnLine = lineEnd(file.text, endOf(node)) === endOf(node);
  if (!isLastOnLine || file.text.includes(WHY_ASSIGNED)) return [];
  return [{ ...insertAt(file, endOf(node), ` ${WHY_ASSIGNED}`), isOncePerFile: true }];
}

/** Sets `inputSchema` on the tool that the call gives, and keeps that as the call's value where it is used. */
export function assignSchema({ at, sdk }: RegisterCall, code: string): TextEdit[] {
  const isStatement = parentOf(at).node.type === "ExpressionStatement" && at.node.type === "CallExpression";
  const cast = sdk.hasOwnZod && at.file.language === "ts" ? " as never" : "";
  if (isStatement)
    return [insertAt(at.file, endOf(at.node), `.inputSchema = ${code}${cast}`), ...explainAssignment(at)];
  const isOptional = at.node.type === "OptionalCallExpression";
  const source = braced(code === "inputSchema" ? code : `inputSchema: ${code}`, styleOf(at.file));
  return [...wrap(at, "Object.assign(", `${isOptional ? " ?? {}" : ""}, ${source})`), ...explainAssignment(at)];
}

/** The blank line that sets a new declaration apart from the statement above it, where there is none yet. */
export function gapBefore(file: SourceFile, offset: number): string {
  const previous = file.text.slice(lineStart(file.text, Math.max(0, offset - 1)), offset);
  return previous.endsWith("\n") && /[^\s{]\s*$/.test(previous) ? styleOf(file).eol : "";
}

/** `open_note` gives `OpenNoteSchema`. */
export function schemaNameFor(tool: string): string {
  return schemaNameForKey(tool.replace(/\$\{[^}]*\}/g, " "));
}

/** A node's text, with its later lines moved left to stand under `indent`. */
export function outdented(at: At, indent: string): string {
  const { text } = at.file;
  const own = indentAt(text, startOf(at.node));
  const starts = [startOf(at.node), ...lineStartsIn(at.file, [at.node])];
  const lines = starts.map((start, index) => text.slice(start, starts[index + 1] ?? endOf(at.node)));
  return lines
    .map((line, index) => (index > 0 && line.startsWith(own) ? indent + line.slice(own.length) : line))
    .join("");
}
