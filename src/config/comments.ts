import { createRequire } from "node:module";
import type * as Babel from "@babel/parser";
import { visit } from "jsonc-parser";

export interface Comment {
  /** The text between the comment's delimiters. */
  value: string;
  start: number;
  end: number;
}

const require = createRequire(import.meta.url);

/** Only a parser can tell a comment from a string, a template or a regular expression that looks like one. */
export function findComments(file: string, text: string): Comment[] {
  return file.endsWith(".json") ? jsonComments(text) : sourceComments(file, text);
}

function jsonComments(text: string): Comment[] {
  const comments: Comment[] = [];
  visit(text, {
    onComment(start, length) {
      const end = start + length;
      comments.push({ value: text.slice(start + 2, text[start + 1] === "*" ? end - 2 : end), start, end });
    },
  });
  return comments;
}

function sourceComments(file: string, text: string): Comment[] {
  const { parse } = require("@babel/parser") as typeof Babel;
  const plugins: Babel.ParserPlugin[] = ["decorators-legacy"];
  if (/\.[cm]?tsx?$/.test(file)) plugins.push("typescript");
  if (!/\.[cm]?ts$/.test(file)) plugins.push("jsx");
  try {
    const { comments } = parse(text, { sourceType: "unambiguous", errorRecovery: true, attachComment: false, plugins });
    return (comments ?? []).map(({ value, start, end }) => ({ value, start: start!, end: end! }));
  } catch {
    // The audit reports a tool file that does not parse.
    return [];
  }
}
