import { createRequire } from "node:module";
import type * as Traverse from "@babel/traverse";
import type * as t from "@babel/types";
import type { TextEdit } from "../../model/change.js";
import { boundNames, isCall, isMember } from "../../syntax/ast.js";
import { isChain, type Chain } from "../../syntax/chains.js";
import type { SourceFile } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import { replace } from "./edits.js";

/** Babel's scopes miss a constructor's parameter properties. */
const isShadowed = (path: Traverse.NodePath, name: string): boolean =>
  path.scope.hasBinding(name, { noGlobals: true }) ||
  path.findParent(({ node }) => node.type === "ClassMethod" && node.params.flatMap(boundNames).includes(name)) !== null;

/** The children that a node reads as values, in the usual ways of using arguments. */
function operandsOf(node: t.Node): (t.Node | null | undefined)[] {
  if (isMember(node)) return [node.object];
  if (isCall(node)) return node.arguments;
  if (node.type === "VariableDeclarator") return [node.init];
  return node.type === "TSAsExpression" || node.type === "TSNonNullExpression" ? [node.expression] : [];
}

/** The uses of `chain`, where its variable is only ever read in a usual way. Nothing can shadow it then. */
function plainUses(root: t.Node, chain: Chain): t.Node[] | undefined {
  const uses: t.Node[] = [];
  const isVariable = (node: t.Node | null | undefined): boolean =>
    node?.type === "Identifier" && node.name === chain[0];
  let unexplained = 0;
  walk(root, (node) => {
    unexplained += Number(isVariable(node)) - operandsOf(node).filter(isVariable).length;
    if ((node.type === "Identifier" || isMember(node)) && isChain(node, chain)) uses.push(node);
  });
  return unexplained === 0 ? uses : undefined;
}

/**
 * Points every use of `chain` in `statements` at the variable `to`. Left alone are other variables of the same name,
 * types, and hoisted functions, which could run before `to` is set.
 */
export function moveReferences(file: SourceFile, statements: t.Statement[], chain: Chain, to: string): TextEdit[] {
  const body = statements.filter(({ type }) => type !== "FunctionDeclaration");
  const program: t.Program = {
    type: "Program",
    body: [{ type: "BlockStatement", body, directives: [] }],
    directives: [],
    sourceType: "script",
  };
  const hoisted = statements.filter(({ type }) => type === "FunctionDeclaration").flatMap(boundNames);
  if (hoisted.includes(chain[0])) return [];
  // Babel's scopes take long to load and to build.
  const uses = plainUses(program, chain);
  if (uses) return uses.map((node) => replace({ file, node }, to));

  const { default: traverse } = createRequire(import.meta.url)("@babel/traverse") as {
    default: (root: t.Node, visitor: Traverse.TraverseOptions) => void;
  };
  const edits: TextEdit[] = [];
  const visit = (path: Traverse.NodePath): void => {
    const { node, parent } = path;
    if (!isChain(node, chain) || isShadowed(path, chain[0])) return;
    if (
      node.type === "Identifier" &&
      (!path.isReferencedIdentifier() || /^TS(?!As|NonNull|Satisfies|TypeAssertion)/.test(parent.type))
    )
      return;
    const isShorthand = parent.type === "ObjectProperty" && parent.shorthand;
    edits.push(replace({ file, node }, isShorthand ? `${chain[0]}: ${to}` : to));
  };
  traverse(
    { type: "File", program },
    chain.length === 1 ? { Identifier: visit } : { MemberExpression: visit, OptionalMemberExpression: visit },
  );
  return edits;
}
