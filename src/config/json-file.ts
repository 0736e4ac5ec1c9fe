import { readFileSync } from "node:fs";
import type { Node, ParseError } from "jsonc-parser";
import type { Json } from "../schema/types.js";
import { jsonc } from "../workspace/libraries.js";
import { decode } from "../workspace/read.js";

/** Its `message` names the file, the line where there is one, and the `reason`. */
export class JsonFileError extends Error {
  override name = "JsonFileError";

  constructor(
    readonly file: string,
    readonly reason: string,
    readonly line?: number,
  ) {
    super(`${file}${line === undefined ? "" : `:${line}`}: ${reason}`);
  }
}

const SYNTAX_ERRORS: Record<string, string> = {
  InvalidNumberFormat: "malformed number",
  PropertyNameExpected: "expected a key in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected a closing }",
  CloseBracketExpected: "expected a closing ]",
  EndOfFileExpected: "more text follows the end of the value",
  UnexpectedEndOfComment: "a comment is not closed",
  UnexpectedEndOfString: "a string is not closed",
  UnexpectedEndOfNumber: "malformed number",
  InvalidUnicode: "malformed \\u escape",
  InvalidEscapeCharacter: "unknown escape (write a backslash as \\\\)",
  InvalidCharacter: "a string holds a raw control character",
};

const READ_ERRORS: Record<string, string> = {
  ENOENT: "no such file",
  EISDIR: "is a folder, not a file",
  EACCES: "permission denied",
};

/** Reads JSON as people save it: UTF-8 or UTF-16, a BOM, comments, trailing commas. Errors call the file `name`. */
export function readJsonFile(file: string, name = file): Json {
  return parseJson(readJsonText(file, name), name);
}

export function readJsonText(file: string, name = file): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new JsonFileError(name, READ_ERRORS[code] ?? message);
  }
  return decodeJsonBytes(bytes, name);
}

export function decodeJsonBytes(bytes: Uint8Array, name: string): string {
  const { text, problem } = decode(bytes);
  if (problem?.kind === "not-utf-8")
    throw new JsonFileError(name, problem.message, lineAt(text, text.indexOf("\uFFFD")));
  return text;
}

/** A `__proto__` key stays an own key, as with `JSON.parse`. */
export function parseJson(text: string, name = "input"): Json {
  try {
    return JSON.parse(withoutBom(text)) as Json;
  } catch {
    // The slower parser allows comments and trailing commas, and knows the line of a real mistake.
    return guardDepth(name, () => valueOf(parseJsonTree(text, name)));
  }
}

/** The syntax tree, with offsets into `text`. */
export function parseJsonTree(text: string, name = "input"): Node {
  const errors: ParseError[] = [];
  const tree = guardDepth(name, () => jsonc().parseTree(withoutBom(text), errors, { allowTrailingComma: true }));
  const [error] = errors;
  if (tree && !error) return tree;
  if (!error || text.trim() === "") throw new JsonFileError(name, "is empty");
  const found = text.slice(error.offset, error.offset + Math.min(error.length, 30));
  const reason =
    SYNTAX_ERRORS[jsonc().printParseErrorCode(error.error)] ??
    `found ${found}, which is not a number, true, false, null or text in straight double quotes`;
  throw new JsonFileError(name, `is not valid JSON: ${reason}`, lineAt(text, error.offset));
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

function withoutBom(text: string): string {
  return text.replace(/^\uFEFF+/, (marks) => " ".repeat(marks.length));
}

function guardDepth<T>(name: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof RangeError ? new JsonFileError(name, "is nested too deeply") : error;
  }
}

function valueOf({ type, value, children = [] }: Node): Json {
  if (type === "array") return children.map(valueOf);
  if (type !== "object") return value as Json;
  return Object.fromEntries(children.map(({ children: pair }) => [pair![0]!.value as string, valueOf(pair![1]!)]));
}
