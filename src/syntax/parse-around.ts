import type * as t from "@babel/types";
import { PlainLiteralReader } from "./plain-literal.js";
import { walk } from "./walk.js";

const BEFORE_SCHEMA = /(?:(?:inputSchema|input_schema|parameters)["']?: ?|\.object\()(?=\{)/g;
/** With less of the text in literals, the gain is not worth the risk of parsing twice. */
const LEAST_SHARE = 0.15;

const extentOf = ({ loc }: t.Node): t.SourceLocation => loc as t.SourceLocation;

function schemaLiteralsIn(text: string): t.ObjectExpression[] {
  const reader = new PlainLiteralReader(text);
  const literals: t.ObjectExpression[] = [];
  while (BEFORE_SCHEMA.test(text)) {
    const literal = reader.read(BEFORE_SCHEMA.lastIndex);
    if (literal) literals.push(literal);
  }
  return literals;
}

/** The text with each literal emptied, and all else at its own offset, line and column. */
function withEmptied(text: string, literals: t.ObjectExpression[]): string {
  let code = "";
  let offset = 0;
  for (const { start, end } of literals.map(extentOf)) {
    const lastLines = end.line > start.line ? "\n".repeat(end.line - start.line) + " ".repeat(end.column - 1) : "";
    code += text.slice(offset, start.index + 1) + lastLines.padStart(end.index - start.index - 2);
    offset = end.index - 1;
  }
  return code + text.slice(offset);
}

/** False where a literal was no expression after all, but part of a comment, a template or a type. */
function refill(ast: t.File, literals: t.ObjectExpression[]): boolean {
  let filled = 0;
  walk(ast.program, (node) => {
    const literal = literals[filled];
    if (!literal) return false;
    const wanted = extentOf(literal).start;
    const { start, end } = extentOf(node);
    if (node.type !== "ObjectExpression" || start.index !== wanted.index)
      return start.index <= wanted.index && wanted.index < end.index;
    if (start.line !== wanted.line || start.column !== wanted.column) return false;
    node.properties = literal.properties;
    filled++;
    return false;
  });
  return filled === literals.length;
}

/**
 * Gives the tree that `parse` would, but spares it the schemas that are plain. They are most of a file of tools,
 * and Babel goes through a dozen levels of its grammar for each value. Undefined where that does not work out.
 */
export function parseAroundSchemas(text: string, parse: (code: string) => t.File): t.File | undefined {
  const literals = schemaLiteralsIn(text);
  const length = literals.map(extentOf).reduce((sum, { start, end }) => sum + end.index - start.index, 0);
  if (length <= text.length * LEAST_SHARE) return undefined;
  try {
    const ast = parse(withEmptied(text, literals));
    return refill(ast, literals) ? ast : undefined;
  } catch {
    return undefined;
  }
}
