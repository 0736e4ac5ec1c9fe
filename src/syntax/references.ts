import type * as t from "@babel/types";
import { ancestorsOf, boundNames, isFunction, parentOf } from "./ast.js";
import { identifiersIn, mentionsOf } from "./names.js";
import type { At } from "./parse.js";
import { scopeOf } from "./scope.js";
import { hasNode } from "./walk.js";

/** Whether an identifier gives a name to something, as in `const a`, `import a` or `export { b as a }`. */
function isNaming(at: At): boolean {
  const { node: parent } = parentOf(at);
  if (parent.type === "ExportSpecifier") return parent.local !== at.node;
  return parent.type.startsWith("Import") || ("id" in parent && parent.id === at.node);
}

/** Where the variable that `declaration` names is read. */
export function referencesTo(declaration: At, name: string): At[] {
  const scope = scopeOf(declaration, name);
  return mentionsOf(name, scope)
    .map((node) => ({ file: declaration.file, node }))
    .filter(
      (at) =>
        at.node.type === "Identifier" && at.node !== declaration.node && !isNaming(at) && scopeOf(at, name) === scope,
    );
}

/** What a function, a loop or a `catch` is given anew each time that it runs. */
function inputsOf(node: t.Node): t.Node[] {
  if (isFunction(node)) return node.params;
  if (node.type === "CatchClause") return node.param ? [node.param] : [];
  const head = "left" in node && "body" in node ? node.left : node.type === "ForStatement" ? node.init : undefined;
  return head?.type === "VariableDeclaration" ? [head] : [];
}

/** The parameters and loop variables around a node, and the local constants that are made from them. */
export function variablesAround(at: At): Set<string> {
  const names = new Set<string>();
  for (const node of ancestorsOf(at)) {
    for (const name of inputsOf(node).flatMap(boundNames)) names.add(name);
    const statements = node.type === "BlockStatement" ? node.body : [];
    for (const { id, init } of statements.flatMap((one) =>
      one.type === "VariableDeclaration" ? one.declarations : [],
    )) {
      if (init && variesWith(init, names)) for (const name of boundNames(id)) names.add(name);
    }
  }
  return names;
}

export function variesWith(root: t.Node, variables: ReadonlySet<string>): boolean {
  const hasThis = hasNode(root, ({ type }) => type === "ThisExpression");
  return hasThis || identifiersIn(root).some(({ name }) => variables.has(name));
}
