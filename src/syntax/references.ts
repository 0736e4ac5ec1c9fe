import type * as t from "@babel/types";
import { ancestorsOf, boundNames, isFunction } from "./ast.js";
import type { At } from "./parse.js";
import { walk } from "./walk.js";

/** Every identifier under a node that names a variable or a type, where it is declared too. Shadowing is ignored. */
export function identifiersIn(root: t.Node): t.Identifier[] {
  const found: t.Identifier[] = [];
  const labels = new Set<t.Node>();
  walk(root, (node) => {
    if ((node.type === "Identifier" || node.type === "JSXIdentifier") && !labels.has(node))
      found.push(node as t.Identifier);
    const label = "property" in node ? node.property : "key" in node ? node.key : undefined;
    if (label && !("computed" in node && node.computed)) labels.add(label);
    if (node.type === "ImportSpecifier") labels.add(node.imported);
    if (node.type === "TSQualifiedName") labels.add(node.right);
  });
  return found;
}

const indexes = new WeakMap<t.Node, Map<string, t.Identifier[]>>();

export function mentionsOf(name: string, root: t.Node): t.Identifier[] {
  let index = indexes.get(root);
  if (!index) {
    indexes.set(root, (index = new Map()));
    for (const one of identifiersIn(root)) {
      const others = index.get(one.name);
      if (others) others.push(one);
      else index.set(one.name, [one]);
    }
  }
  return index.get(name) ?? [];
}

function namesBoundBy(node: t.Node): string[] {
  if (isFunction(node)) return node.params.flatMap(boundNames);
  if (node.type === "BlockStatement") return node.body.flatMap(boundNames);
  if (node.type === "CatchClause") return node.param ? boundNames(node.param) : [];
  const head = "left" in node && "body" in node ? node.left : node.type === "ForStatement" ? node.init : undefined;
  return head?.type === "VariableDeclaration" ? boundNames(head) : [];
}

/** Whether an identifier means a variable that is declared further in than `block`. */
export function isShadowed(mention: At<t.Identifier>, block: t.Node): boolean {
  const ancestors = ancestorsOf(mention);
  return ancestors.slice(ancestors.indexOf(block) + 1).some((node) => namesBoundBy(node).includes(mention.node.name));
}

/** The parameters and loop variables around a node, and the local constants that are made from them. */
export function variablesAround(at: At): Set<string> {
  const names = new Set<string>();
  for (const node of ancestorsOf(at)) {
    if (node.type !== "BlockStatement") for (const name of namesBoundBy(node)) names.add(name);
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
  let hasThis = false;
  walk(root, (node) => void (hasThis ||= node.type === "ThisExpression"));
  return hasThis || identifiersIn(root).some(({ name }) => variables.has(name));
}
