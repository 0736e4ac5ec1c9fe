import type * as t from "@babel/types";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import type { NamedPattern } from "../../schema/types.js";
import { freeName } from "../../schema/wording.js";
import { regexLiteral } from "../../schema/zod/text.js";
import { boundNames } from "../../syntax/ast.js";
import { startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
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
  const name = freeName(wanted, (one) => takenIn(file).has(one) && !isOurs(one));
  return { name, isNew: !takenIn(file).has(name) };
}

const declarationOf = (file: SourceFile, name: string): t.Statement | undefined =>
  file.ast.program.body.find((node) => boundNames(node).includes(name));

/** Declarations go above this statement: after the imports, and ahead of anything that could use them. */
export function firstOwnStatement(file: SourceFile): At {
  const { body } = file.ast.program;
  const isOwnCode = (node: t.Statement): boolean =>
    !vendorOf(file, node) && !PROLOGUE.test(file.text.slice(startOf(node), node.end ?? undefined));
  return { file, node: body.find(isOwnCode) ?? (body.at(-1) as t.Statement) };
}

function declare(file: SourceFile, code: string): TextEdit {
  const { eol, semicolons } = styleOf(file);
  const text = `${semicolons ? code : code.replace(/;$/gm, "")}\n\n`;
  return insertAt(file, startWithComments(firstOwnStatement(file)), text.replaceAll("\n", eol));
}

/** The constants that hold a pattern from the config and its message, with their declarations unless the file has them. */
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
