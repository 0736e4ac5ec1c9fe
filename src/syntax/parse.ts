import { extname } from "node:path";
import type * as Babel from "@babel/parser";
import type { Comment, File, Node } from "@babel/types";
import { isJsonPath, isTypeScriptPath } from "../workspace/extensions.js";
import { babel } from "./babel.js";

export interface SourceFile {
  path: string;
  text: string;
  ast: File;
  language: "js" | "ts" | "json";
}

/** A node and the file that it is in. */
export interface At<T extends Node = Node> {
  file: SourceFile;
  node: T;
}

/** Lines and columns count from 1. Paths are absolute until a report is built. */
export interface Location {
  file: string;
  line: number;
  column: number;
}

export class ParseError extends Error {
  constructor(
    message: string,
    readonly line: number | undefined,
  ) {
    super(message);
  }
}

const OPTIONS: Babel.ParserOptions = {
  sourceType: "unambiguous",
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  allowUndeclaredExports: true,
};

/** Syntaxes to try in turn. The first is the usual one for the extension, so its error is the one to show. */
function syntaxesOf(path: string): Babel.ParserPlugin[][] {
  const extension = extname(path).toLowerCase();
  const language: Babel.ParserPlugin[] =
    extension === ".tsx" ? ["typescript", "jsx"] : extension.endsWith("ts") ? ["typescript"] : ["jsx"];
  const common: Babel.ParserPlugin[] = [...language, "deprecatedImportAssert", "decoratorAutoAccessors"];
  return [
    [...common, "decorators-legacy"],
    [...common, "decorators"],
  ];
}

function parseJson(text: string): File {
  const expression = babel.parseExpression(text, { errorRecovery: true });
  // JavaScript allows a literal one `__proto__` key, and JSON any number.
  const error = expression.errors?.find(({ reasonCode }) => reasonCode !== "DuplicateProto");
  if (error) throw error;
  const ast = babel.parse("");
  ast.program.body.push({ type: "ExpressionStatement", expression, start: 0, end: text.length, loc: expression.loc });
  return ast;
}

function parseProgram(path: string, text: string): File {
  // Babel takes a shebang only at offset 0, so one after a BOM is read as a comment of the same length.
  const code = text.startsWith("\uFEFF#!") ? `\uFEFF//${text.slice(3)}` : text;
  let first: unknown;
  for (const plugins of syntaxesOf(path)) {
    try {
      return babel.parse(code, { ...OPTIONS, plugins, attachComment: false });
    } catch (error) {
      first ??= error;
    }
  }
  throw first;
}

/** Parses the text as it is, BOM included, so that every offset is right for splicing. */
export function parseSource(path: string, text: string): SourceFile {
  const language = isJsonPath(path) ? "json" : isTypeScriptPath(path) ? "ts" : "js";
  try {
    return { path, text, language, ast: language === "json" ? parseJson(text) : parseProgram(path, text) };
  } catch (error) {
    if (error instanceof RangeError) throw new ParseError("it is nested too deeply to parse", undefined);
    const { message, loc } = error as Error & { loc?: { line: number } };
    throw new ParseError(message.replace(/\.? \(\d+:\d+\)$/, ""), loc?.line);
  }
}

export const startOf = (node: Node | Comment): number => node.start ?? 0;
export const endOf = (node: Node | Comment): number => node.end ?? 0;
export const textOf = ({ file, node }: At): string => file.text.slice(startOf(node), endOf(node));

export function locate({ file, node }: At): Location {
  const { line = 1, column = 0 } = node.loc?.start ?? {};
  const afterBom = line === 1 && column > 0 && file.text.startsWith("\uFEFF");
  return { file: file.path, line, column: afterBom ? column : column + 1 };
}

/** The code at `at` on one line and cut short, for a message. */
export function excerpt(at: At): string {
  const text = textOf(at).slice(0, 400).replace(/\s+/g, " ");
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
