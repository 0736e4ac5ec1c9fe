import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type { File } from "@babel/types";
import { closure } from "../schema/collections.js";
import { babel } from "../syntax/babel.js";
import { startOf } from "../syntax/parse.js";
import { topLevelsOf } from "./statements.js";

/** One top-level declaration of the runtime, with the comments above it and without `export`. */
export interface RuntimePiece {
  name: string;
  code: string;
  /** Whether it stood right below the piece before it, as a row of constants does. */
  isAdjacent: boolean;
  /** Whether it comes from the hardening policy that the generated Zod shares. */
  isShared: boolean;
  uses: ReadonlySet<string>;
}

export const parseModule = (text: string): File =>
  babel.parse(text, { sourceType: "unambiguous", attachComment: false, plugins: ["typescript"] });

/** The package ships these sources, so they are found from `src`, from `dist` and from the bundled command alike. */
export function sourceFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("toolstrict/package.json")), "src", path);
}

/**
 * The declarations of the file `entry` and of all that it imports, entry first.
 * `swap` gives the file to read for another, and `trim` the part of its text to use.
 */
export function readRuntime(
  entry: string,
  swap = (file: string): string => file,
  trim = (text: string): string => text,
): Map<string, RuntimePiece> {
  const pieces = new Map<string, RuntimePiece>();
  const files = new Set([sourceFile(entry)]);
  for (const file of files) {
    const text = trim(readFileSync(file, "utf8").replaceAll("\r\n", "\n"));
    let end = 0;
    for (const statement of topLevelsOf(parseModule(text))) {
      const { node, declaration, preface } = statement;
      // A comment that a blank line follows is about the file.
      const start = startOf(
        preface.find((comment) => !text.slice(comment.end, startOf(node)).includes("\n\n")) ?? node,
      );
      const isAdjacent = text.slice(end, start) === "\n";
      end = statement.end;
      if (node.type === "ImportDeclaration" || node.type === "ExportAllDeclaration") {
        const { value: specifier } = node.source;
        if (specifier.startsWith(".")) files.add(swap(resolve(dirname(file), specifier.replace(/\.js$/, ".ts"))));
        continue;
      }
      if (pieces.has(statement.name)) throw new Error(`${file} declares ${statement.name}, as another file does`);
      const code = text.slice(start, startOf(node)) + text.slice(startOf(declaration), end);
      const isShared = !file.startsWith(sourceFile("runtime"));
      pieces.set(statement.name, { name: statement.name, code, isAdjacent, isShared, uses: statement.shape.uses });
    }
  }
  return pieces;
}

/** Those that `name` needs. */
export function linkRuntime(entry: string, name: string, trim: (text: string) => string): RuntimePiece[] {
  const pieces = readRuntime(entry, undefined, trim);
  const used = closure([name], (each) => pieces.get(each)?.uses ?? []);
  const linked = [...pieces.values()].filter((piece) => used.has(piece.name));
  return linked.toSorted((a, b) => Number(a.isShared) - Number(b.isShared));
}
