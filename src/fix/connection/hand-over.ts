import type { TextEdit } from "../../model/change.js";
import { parentOf, statementOf } from "../../syntax/ast.js";
import { lineEnd, startsLine } from "../../syntax/lines.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import { indentAt } from "../../syntax/style.js";
import { insertAt, wrap } from "../text/edits.js";
import { styleOf } from "../text/style.js";

/** Puts `callee(server);` under `const server = new Server(…)`. Undefined for any other form. */
export function callBelow(at: At, callee: string): TextEdit[] | undefined {
  const { file } = at;
  const { node: declarator } = parentOf(at);
  const statement = statementOf(at);
  const declaration = statement.node.type === "ExportNamedDeclaration" ? statement.node.declaration : statement.node;
  const isAlone = declaration?.type === "VariableDeclaration" && declaration.declarations.at(-1) === declarator;
  const end = endOf(statement.node);
  const isOnItsLines = startsLine(statement) && lineEnd(file.text, end) === end;
  if (declarator.type !== "VariableDeclarator" || declarator.id.type !== "Identifier" || !isAlone || !isOnItsLines)
    return undefined;
  const lead = styleOf(file).eol + indentAt(file.text, startOf(statement.node));
  return [insertAt(file, end, `${lead}${callee}(${declarator.id.name})${file.text[end - 1] === ";" ? ";" : ""}`)];
}

/** Puts `callee(…)` around the expression that makes a server. */
export function callAround(at: At, callee: string): TextEdit[] {
  const parent = parentOf(at);
  const whole = parent.node.type === "AwaitExpression" ? parent : at;
  // A minifier leaves no space in `return(a,b)` or `return[…]`.
  const gap = /[\w$]/.test(at.file.text[startOf(whole.node) - 1] ?? "") ? " " : "";
  return wrap(whole, `${gap}${callee}(`, ")");
}
