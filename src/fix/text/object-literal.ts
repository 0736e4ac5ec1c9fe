import type * as t from "@babel/types";
import { indentAt, quoted, type Style } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import type { Json, JsonObject } from "../../schema/types.js";
import { propertyNamed } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { replace, splice } from "./edits.js";
import { lineEnd, lineStart, startsLine } from "../../syntax/lines.js";
import { braced, styleOf } from "./style.js";

type Spelling = Pick<Style, "quote" | "bracketSpacing"> & { quotesKeys: boolean };

/** A literal's own habits come before its file's: generated lists are often JSON inside JavaScript. */
function spellingOf({ file, node }: At<t.ObjectExpression>): Spelling {
  const properties = node.properties.filter((property) => property.type === "ObjectProperty");
  const string = properties.flatMap(({ key, value }) => [key, value]).find(({ type }) => type === "StringLiteral");
  const style = styleOf(file);
  const isJson = file.language === "json";
  return {
    quote: isJson ? '"' : string ? (file.text[startOf(string)] as Style["quote"]) : style.quote,
    bracketSpacing: style.bracketSpacing,
    quotesKeys: isJson || (properties.length > 0 && properties.every(({ key }) => key.type === "StringLiteral")),
  };
}

function printEntry(key: string, value: Json, spelling: Spelling): string {
  const isBare = !spelling.quotesKeys && /^[A-Za-z_$][\w$]*$/.test(key);
  return `${isBare ? key : quoted(key, spelling)}: ${print(value, spelling)}`;
}

function print(value: Json, spelling: Spelling): string {
  if (typeof value === "string")
    return spelling.quotesKeys && spelling.quote === '"' ? JSON.stringify(value) : quoted(value, spelling);
  if (Array.isArray(value)) return `[${value.map((item) => print(item, spelling)).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  return braced(
    Object.entries(value)
      .map(([key, part]) => printEntry(key, part, spelling))
      .join(", "),
    spelling,
  );
}

/** The offset after the comma that follows a node, if one does. */
function commaAfter(text: string, node: t.Node): number | undefined {
  const comma = /(?:\s|\)|\/\*[^]*?\*\/|\/\/.*)*,/y;
  comma.lastIndex = endOf(node);
  return comma.test(text) ? comma.lastIndex : undefined;
}

function appendEntries(literal: At<t.ObjectExpression>, last: t.Node | undefined, entries: string[]): TextEdit[] {
  const { file, node } = literal;
  // Two fixes may add the same key. Each replaces some text, so that they overlap and the second waits a pass.
  const rewrite = (start: number, end: number, text: string): TextEdit[] => [splice(file, start, end, text)];
  if (!last)
    return rewrite(startOf(node), startOf(node) + 1, braced(entries.join(", "), spellingOf(literal)).slice(0, -1));
  const comma = commaAfter(file.text, last);
  const end = lineEnd(file.text, comma ?? endOf(last));
  const hasOwnLines = end < endOf(node) && lineStart(file.text, startOf(last)) > startOf(node);
  const afterParentheses = endOf(last) + (/^\)*/.exec(file.text.slice(endOf(last), endOf(node)))?.[0].length ?? 0);
  // Only a line comment may be passed over: anything else on the line could run on to the next.
  if (!hasOwnLines || !/^\s*(?:\/\/.*|\/\*.*\*\/\s*)?$/.test(file.text.slice(comma ?? afterParentheses, end))) {
    return rewrite(
      afterParentheses,
      endOf(node),
      `, ${entries.join(", ")}${file.text.slice(afterParentheses, endOf(node))}`,
    );
  }
  const lead = styleOf(file).eol + indentAt(file.text, startOf(last));
  const lines = entries.map((entry) => lead + entry).join(",");
  return comma
    ? rewrite(comma - 1, end, `${file.text.slice(comma - 1, end)}${lines},`)
    : rewrite(afterParentheses, end, `,${file.text.slice(afterParentheses, end)}${lines}`);
}

function removeProperty({ file, node }: At<t.ObjectExpression>, property: t.Node): TextEdit {
  const [comma, { text }] = [commaAfter(file.text, property), file];
  const previous = node.properties[node.properties.findIndex((one) => one === property) - 1];
  if (!comma) return splice(file, previous ? endOf(previous) : startOf(property), endOf(property));
  const fillsLines = startsLine({ file, node: property }) && text.slice(comma, lineEnd(text, comma)).trim() === "";
  const start = fillsLines ? lineStart(text, startOf(property)) : startOf(property);
  return splice(file, start, fillsLines ? text.indexOf("\n", comma) + 1 : comma + Number(text[comma] === " "));
}

/** Sets, adds or (for null) removes properties of an object literal, in its own layout. */
export function setProperties(literal: At<t.ObjectExpression>, values: JsonObject): TextEdit[] {
  const { file, node } = literal;
  const spelling = spellingOf(literal);
  const [edits, added, removed] = [[] as TextEdit[], [] as string[], [] as t.Node[]];
  for (const [key, value] of Object.entries(values)) {
    const property = propertyNamed(node, key);
    if (value === null) removed.push(...(property ? [property] : []));
    else if (property) edits.push(replace({ file, node: property }, printEntry(key, value, spelling)));
    else added.push(printEntry(key, value, spelling));
  }
  // A new entry takes the place of one that goes, which keeps the commas as they are.
  for (const property of removed) {
    const entry = added.shift();
    edits.push(entry ? replace({ file, node: property }, entry) : removeProperty(literal, property));
  }
  return added.length > 0 ? [...edits, ...appendEntries(literal, node.properties.at(-1), added)] : edits;
}

/** Turns `id: shared` into `id: { ...shared, maxLength: 10 }`. */
export function extendValue({ file, node }: At<t.ObjectProperty>, values: JsonObject): TextEdit[] {
  const spelling = { ...styleOf(file), quotesKeys: false };
  const entries = Object.entries(values).map(([key, value]) => printEntry(key, value, spelling));
  const shared = textOf({ file, node: node.value });
  const extended = braced([`...${shared}`, ...entries].join(", "), spelling);
  return [replace({ file, node: node.value }, node.shorthand ? `${shared}: ${extended}` : extended)];
}
