import { ParseError, parseSource } from "../syntax/parse.js";
import { isJsonPath } from "../workspace/extensions.js";
import { jsonc } from "../workspace/libraries.js";

export interface Comment {
  /** The text between the comment's delimiters. */
  value: string;
  start: number;
  end: number;
}

/** Only a parser can tell a comment from a string, a template or a regular expression that looks like one. */
export function findComments(file: string, text: string): Comment[] {
  return isJsonPath(file) ? jsonComments(text) : sourceComments(file, text);
}

function jsonComments(text: string): Comment[] {
  const comments: Comment[] = [];
  jsonc().visit(text, {
    onComment(start, length) {
      const end = start + length;
      comments.push({ value: text.slice(start + 2, text[start + 1] === "*" ? end - 2 : end), start, end });
    },
  });
  return comments;
}

function sourceComments(file: string, text: string): Comment[] {
  try {
    const { comments } = parseSource(file, text).ast;
    return (comments ?? []).map(({ value, start, end }) => ({ value, start: start!, end: end! }));
  } catch (error) {
    // The audit reports a tool file that does not parse.
    if (error instanceof ParseError) return [];
    throw error;
  }
}
