import { helperNamerOf } from "../../generated/helpers/read.js";
import type { TextEdit } from "../../model/change.js";
import { CLOSING_HELPER, type Server } from "../../model/server.js";
import { isFunction, lastName, parentOf, statementOf } from "../../syntax/ast.js";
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

/** Puts `callee(server);` at the head of `(server) => { … }`. Undefined for any other form. */
function callAtHead({ file, node }: At, callee: string): TextEdit[] | undefined {
  if (!isFunction(node) || node.body.type !== "BlockStatement" || !node.params[0]) return undefined;
  const [first = node.body] = node.body.body;
  const { eol, semicolons } = styleOf(file);
  const isOwnLine = startsLine({ file, node: first }) && first !== node.body;
  const lead = isOwnLine ? eol + indentAt(file.text, startOf(first)) : " ";
  const call = `${callee}(${lastName(node.params[0])})${semicolons || !isOwnLine ? ";" : ""}`;
  return [insertAt(file, startOf(node.body) + 1, lead + call)];
}

/** Gives a server to the helper that closes its raw shapes. */
export function handOver({ at }: Server): TextEdit[] {
  const helper = helperNamerOf(at.file)(CLOSING_HELPER);
  return callAtHead(at, helper) ?? callBelow(at, helper) ?? callAround(at, helper);
}
