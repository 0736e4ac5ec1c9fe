import type * as t from "@babel/types";
import { endOf, startOf, type At } from "./parse.js";
import { childrenOf } from "./walk.js";

export type Call = t.CallExpression | t.OptionalCallExpression;
export type Member = t.MemberExpression | t.OptionalMemberExpression;

const FUNCTIONS = new Set([
  "FunctionDeclaration",
  "FunctionExpression",
  "ArrowFunctionExpression",
  "ObjectMethod",
  "ClassMethod",
  "ClassPrivateMethod",
]);

export const isFunction = (node: t.Node): node is t.Function => FUNCTIONS.has(node.type);
export const isLoop = ({ type }: t.Node): boolean => /^(?:For|While|DoWhile)/.test(type);
export const isCall = (node: t.Node): node is Call =>
  node.type === "CallExpression" || node.type === "OptionalCallExpression";
export const isMember = (node: t.Node): node is Member =>
  node.type === "MemberExpression" || node.type === "OptionalMemberExpression";

export const contains = (outer: t.Node, inner: t.Node): boolean =>
  startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer);

export const isWithin = (inner: At, outer: At): boolean =>
  inner.file === outer.file && contains(outer.node, inner.node);

/** The children of a node that can have thousands, as a dispatcher or a list of tools does. */
function longListOf(node: t.Node): readonly (t.Node | null)[] {
  if (node.type === "BlockStatement" || node.type === "Program" || node.type === "ClassBody") return node.body;
  if (node.type === "VariableDeclaration") return node.declarations;
  if (node.type === "SwitchStatement") return node.cases;
  if (node.type === "ArrayExpression") return node.elements;
  return node.type === "ObjectExpression" ? node.properties : [];
}

/** Found by bisection, which a hole in an array can throw off. */
function itemAround(items: readonly (t.Node | null)[], node: t.Node): t.Node | undefined {
  let low = 0;
  let high = items.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((items[middle]?.start ?? 0) <= startOf(node)) low = middle;
    else high = middle - 1;
  }
  const item = items[low];
  return item && contains(item, node) ? item : undefined;
}

function childAround(parent: t.Node, node: t.Node): t.Node | undefined {
  const item = itemAround(longListOf(parent), node);
  if (item) return item;
  const children = childrenOf(parent);
  // In `{ a = 1 }` the key has the place of the variable, which is in the value.
  return children.includes(node) ? node : children.findLast((child) => contains(child, node));
}

/** The nodes around `node`, from the program inward. */
export function ancestorsOf({ file, node }: At): t.Node[] {
  const ancestors: t.Node[] = [];
  let current: t.Node | undefined = file.ast.program;
  while (current && current !== node) {
    ancestors.push(current);
    current = childAround(current, node);
  }
  return ancestors;
}

export const functionAround = (at: At): t.Function | undefined => ancestorsOf(at).findLast(isFunction);

/** The innermost loop or function around a place. */
export const roundOf = (at: At): t.Node | undefined =>
  ancestorsOf(at).findLast((node) => isFunction(node) || isLoop(node));

/** The node around `node`. The program is its own parent. */
export const parentOf = (at: At): At => ({ file: at.file, node: ancestorsOf(at).at(-1) ?? at.node });

/** The expression inside any casts and assertions. */
export function unwrap(node: t.Node): t.Node {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
    case "ParenthesizedExpression":
      return unwrap(node.expression);
    default:
      return node;
  }
}

/** The name of a key or a property that is written out, or undefined for a computed one. */
export function keyName(key: t.Node, computed: boolean | null | undefined): string | undefined {
  if (key.type === "StringLiteral" || key.type === "NumericLiteral") return String(key.value);
  if (key.type === "PrivateName") return `#${key.id.name}`;
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

/** The last name in `a`, `a.b` or compiled `(0, a.b)`. */
export function lastName(expression: t.Node): string | undefined {
  const node = unwrap(expression);
  if (node.type === "Identifier") return node.name;
  if (node.type === "SequenceExpression") return lastName(node.expressions.at(-1) as t.Node);
  return isMember(node) ? keyName(node.property, node.computed) : undefined;
}

/** The property of an object literal that wins for `name`. */
export function propertyNamed(node: t.ObjectExpression, name: string): t.ObjectProperty | t.ObjectMethod | undefined {
  return node.properties.findLast(
    (property): property is t.ObjectProperty | t.ObjectMethod =>
      property.type !== "SpreadElement" && keyName(property.key, property.computed) === name,
  );
}

/** How a statement or a block ends, where it plainly does. */
export function exitOf(node: t.Node | null | undefined): "throw" | "return" | "jump" | undefined {
  if (node?.type === "BlockStatement") return exitOf(node.body.at(-1));
  if (node?.type === "ThrowStatement") return "throw";
  if (node?.type === "ReturnStatement") return "return";
  return node?.type === "BreakStatement" || node?.type === "ContinueStatement" ? "jump" : undefined;
}

/** The names that a parameter or a declaration binds. */
export function boundNames(pattern: t.Node): string[] {
  switch (pattern.type) {
    case "Identifier":
      return [pattern.name];
    case "AssignmentPattern":
      return boundNames(pattern.left);
    case "RestElement":
      return boundNames(pattern.argument);
    case "TSParameterProperty":
      return boundNames(pattern.parameter);
    case "ObjectProperty":
      return boundNames(pattern.value);
    case "ObjectPattern":
      return pattern.properties.flatMap(boundNames);
    case "ArrayPattern":
      return pattern.elements.flatMap((element) => (element ? boundNames(element) : []));
    case "VariableDeclaration":
      return pattern.declarations.flatMap(boundNames);
    case "ImportSpecifier":
    case "ImportDefaultSpecifier":
    case "ImportNamespaceSpecifier":
      return [pattern.local.name];
    case "VariableDeclarator":
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSEnumDeclaration":
    case "TSModuleDeclaration":
      return pattern.id ? boundNames(pattern.id) : [];
    default:
      return [];
  }
}

/** The statement of a block that holds a node, so that a declaration can go right above it. */
export function statementOf(at: At): At {
  const path = [...ancestorsOf(at), at.node];
  const block = path.findLastIndex(({ type }) => type === "BlockStatement" || type === "Program");
  return { file: at.file, node: path[block + 1] as t.Node };
}

/** The statements of a block, a `case` or a program. */
export function statementsOf(parent: t.Node | undefined): t.Statement[] | undefined {
  if (parent?.type === "SwitchCase") return parent.consequent;
  return parent?.type === "BlockStatement" || parent?.type === "Program" ? parent.body : undefined;
}
