import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import { boundNames, isCall, lastName } from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At, type SourceFile } from "../../syntax/parse.js";
import { mentionsOf } from "../../syntax/names.js";
import { lineEnd, lineStart } from "../../syntax/lines.js";
import { splice } from "./edits.js";

export function removeStatement(file: SourceFile, node: t.Node): TextEdit {
  const { text } = file;
  const [start, end] = [lineStart(text, startOf(node)), lineEnd(text, endOf(node))];
  const isAlone = /^[ \t]*$/.test(text.slice(start, startOf(node)) + text.slice(endOf(node), end));
  const next = text.indexOf("\n", end) + 1;
  return isAlone && next > 0 ? splice(file, start, next) : splice(file, startOf(node), endOf(node));
}

function bindingsOf(node: t.Statement): t.Node[] {
  if (node.type === "ImportDeclaration") return node.specifiers;
  const [first, ...others] = node.type === "VariableDeclaration" ? node.declarations : [];
  if (!first?.init || others.length > 0 || !isCall(first.init) || lastName(first.init.callee) !== "require") return [];
  return first.id.type === "ObjectPattern" ? first.id.properties : [first.id];
}

function dropImport(file: SourceFile, name: string): TextEdit[] {
  for (const statement of file.ast.program.body) {
    const bindings = bindingsOf(statement);
    const binding = bindings.find((one) => boundNames(one).includes(name));
    if (!binding) continue;
    if (bindings.length === 1) return [removeStatement(file, statement)];
    const index = bindings.indexOf(binding);
    const [previous, next] = [bindings[index - 1], bindings[index + 1]];
    const [start, end] = [startOf(binding), endOf(binding)];
    if (next?.type === binding.type) return [splice(file, start, startOf(next))];
    if (previous?.type === binding.type) return [splice(file, endOf(previous), end)];
    // It stands beside bindings of another kind, as in `import _, { merge } from`.
    if (!previous) return [splice(file, start, end + (/^\s*,\s*/.exec(file.text.slice(end))?.[0].length ?? 0))];
    return [splice(file, endOf(previous), binding.type === "ImportSpecifier" ? file.text.indexOf("}", end) + 1 : end)];
  }
  return [];
}

/** Removes the imports that have no use but these, which are about to go. */
export function dropImports(uses: At[]): TextEdit[] {
  return uses.flatMap((use) => {
    const name = textOf(use);
    const going = new Set(
      uses.filter((other) => other.file === use.file && textOf(other) === name).map(({ node }) => node),
    );
    return mentionsOf(name, use.file.ast.program).length === going.size + 1 ? dropImport(use.file, name) : [];
  });
}
