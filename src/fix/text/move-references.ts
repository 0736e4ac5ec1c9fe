import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import { ancestorsOf, contains, isMember, unwrap } from "../../syntax/ast.js";
import { isChain, type Chain } from "../../syntax/chains.js";
import { mentionsOf } from "../../syntax/names.js";
import type { SourceFile } from "../../syntax/parse.js";
import { bindingOf } from "../../syntax/scope.js";
import { replace } from "./edits.js";

const isType = (node: t.Node): boolean =>
  /^TS(?!ParameterProperty|Module|Enum)/.test(node.type) && unwrap(node) === node;

/**
 * Points every use of `chain` in `statements` at the variable `to`. Left alone are other variables of the same name,
 * types, and hoisted functions, which could run before `to` is set.
 */
export function moveReferences(file: SourceFile, statements: t.Statement[], chain: Chain, to: string): TextEdit[] {
  const [name] = chain;
  const isInside = (node: t.Node): boolean => statements.some((statement) => contains(statement, node));
  return statements
    .flatMap((statement) => (statement.type === "FunctionDeclaration" ? [] : mentionsOf(name, statement)))
    .flatMap((node) => {
      const ancestors = ancestorsOf({ file, node });
      const isOther = bindingOf({ file, node }, name)?.declarations.some(isInside);
      if (isOther || node.type !== "Identifier" || ancestors.some(isType)) return [];
      const use = chain.length === 1 ? node : ancestors.findLast((one) => isMember(one) && isChain(one, chain));
      const parent = ancestors.at(-1);
      const isShorthand = parent?.type === "ObjectProperty" && parent.shorthand;
      return use ? [replace({ file, node: use }, isShorthand ? `${name}: ${to}` : to)] : [];
    });
}
