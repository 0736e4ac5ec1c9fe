import type * as t from "@babel/types";
import { quoted, type Style } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import type { NamedPattern } from "../../schema/types.js";
import { helperSource, type HelperName } from "../../schema/zod/helpers/catalogue.js";
import { regexLiteral } from "../../schema/zod/text.js";
import { boundNames } from "../../syntax/ast.js";
import { startOf, textOf, type SourceFile } from "../../syntax/parse.js";
import { vendorOf } from "../../syntax/vendored.js";
import { perObject } from "../../workspace/cache.js";
import { insertAt } from "./edits.js";
import { startWithComments } from "../../syntax/lines.js";
import { namesIn } from "../../syntax/names.js";
import { styleOf } from "./style.js";

const PROLOGUE =
  /^(?:import\b(?!\s*[.(])|export (?:type )?(?:\*|\{[^}]*\})[^;\n]* from |(?:const|let|var) [^=]+= (?:[\w.]+\()?require\(|var __|Object\.defineProperty\(exports|(?:exports\.\w+ = )+void 0)/;

const takenIn = perObject((file: SourceFile) => namesIn(file.ast.program));

/** The first name of a series that `isOurs` accepts, or that is free. Every fix of a pass comes to the same one. */
function nameFor(
  file: SourceFile,
  wanted: string,
  isOurs: (name: string) => boolean,
): { name: string; isNew: boolean } {
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : wanted + count;
    if (!takenIn(file).has(name)) return { name, isNew: true };
    if (isOurs(name)) return { name, isNew: false };
  }
}

const declarationOf = (file: SourceFile, name: string): t.Statement | undefined =>
  file.ast.program.body.find((node) => boundNames(node).includes(name));

/** Declarations go after the imports, ahead of anything that could use them. */
function declare(file: SourceFile, code: string): TextEdit {
  const { body } = file.ast.program;
  const isOwnCode = (node: t.Statement): boolean =>
    !vendorOf(file, node) && !PROLOGUE.test(file.text.slice(startOf(node), node.end ?? undefined));
  const node = body.find(isOwnCode) ?? (body.at(-1) as t.Statement);
  const { eol, semicolons } = styleOf(file);
  const text = `${semicolons ? code : code.replace(/;$/gm, "")}\n\n`;
  return insertAt(file, startWithComments({ file, node }), text.replaceAll("\n", eol));
}

/** The constants that hold a pattern and its message, with their declarations unless the file has them. */
export function declarePattern(
  file: SourceFile,
  pattern: NamedPattern,
): { name: string; message: string; edits: TextEdit[] } {
  const regex = regexLiteral(new RegExp(pattern.source, pattern.flags));
  const text = quoted(pattern.message, styleOf(file));
  const holds =
    (code: string) =>
    (name: string): boolean => {
      const node = declarationOf(file, name);
      return node?.type === "VariableDeclaration" && textOf({ file, node }).includes(code);
    };
  const constant = nameFor(file, pattern.name, holds(regex));
  const message = nameFor(file, `${constant.name}_MESSAGE`, holds(text.slice(1, -1)));
  const lines = [
    ...(constant.isNew ? [`const ${constant.name} = ${regex};`] : []),
    ...(message.isNew ? [`const ${message.name} = ${text};`] : []),
  ];
  return {
    name: constant.name,
    message: message.name,
    edits: lines.length > 0 ? [declare(file, lines.join("\n"))] : [],
  };
}

/** A helper's source is indented by two spaces, inside a table that adds two more. */
function restyle(source: string, style: Style): string {
  return source
    .replace(/\n {2}( *)/g, (_, spaces: string) => `\n${style.indent.repeat(spaces.length / 2)}`)
    .replace(/"([^"\n]*)"/g, (_, text: string) => quoted(text, style));
}

const parametersOf = (source: string): string => (/\(([^]*?)\{/.exec(source)?.[1] ?? "").replace(/\W/g, "");

/** The local names of some of the emitter's helpers, with the declarations that the file lacks. */
export function declareHelpers(
  file: SourceFile,
  z: string,
  wanted: HelperName[],
): { names: string[]; edits: TextEdit[] } {
  const language = file.language === "ts" ? "ts" : "js";
  const names = new Map<HelperName, string>();
  const edits: TextEdit[] = [];
  const refer = (helper: HelperName): string => {
    const known = names.get(helper);
    if (known) return known;
    const { name, isNew } = nameFor(file, helper, (one) => {
      const node = declarationOf(file, one);
      const expected = parametersOf(helperSource(helper, language, z, String));
      return node?.type === "FunctionDeclaration" && parametersOf(textOf({ file, node })) === expected;
    });
    names.set(helper, name);
    if (isNew) edits.push(declare(file, restyle(helperSource(helper, language, z, refer), styleOf(file))));
    return name;
  };
  return { names: wanted.map(refer), edits };
}
