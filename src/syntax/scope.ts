import type * as t from "@babel/types";
import { ancestorsOf, boundNames, contains, isFunction } from "./ast.js";
import type { At } from "./parse.js";
import { walk } from "./walk.js";
import { perObject } from "../workspace/cache.js";

// A scope is read when a name is first looked up in it. Building all of a file's scopes costs more than its parse.

interface Binding {
  /** The function (for its parameters), block, loop, `switch`, `catch`, class or program that declares it. */
  scope: t.Node;
  /** Its declarator, parameter, import specifier, function or class. A `var` can have several. */
  declarations: t.Node[];
}

const isVar = (node: t.Node): boolean => node.type === "VariableDeclaration" && node.kind === "var";

function declarationsOf(statement: t.Node | null | undefined): t.Node[] {
  switch (statement?.type) {
    case "VariableDeclaration":
      return statement.declarations;
    case "ImportDeclaration":
      return statement.specifiers;
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return declarationsOf(statement.declaration);
    default:
      return statement?.type.endsWith("Declaration") ? [statement] : [];
  }
}

const lexicalDeclarations = (statements: (t.Node | null | undefined)[]): t.Node[] =>
  statements.filter((node) => node && !isVar(node)).flatMap(declarationsOf);

/** The declarators of `var` in the statements of a body, however deep. */
function hoistedDeclarations(body: t.Node): t.Node[] {
  const found: t.Node[] = [];
  walk(body, (node) => {
    if (isVar(node)) found.push(...declarationsOf(node));
    return node === body || /Statement$|^SwitchCase$|^CatchClause$/.test(node.type);
  });
  return found;
}

function declaredBy(node: t.Node, parent: t.Node | undefined): t.Node[] {
  switch (node.type) {
    case "BlockStatement":
      return [...lexicalDeclarations(node.body), ...(parent && isFunction(parent) ? hoistedDeclarations(node) : [])];
    case "Program":
    case "StaticBlock":
    case "TSModuleBlock":
      return [...lexicalDeclarations(node.body), ...hoistedDeclarations(node)];
    case "SwitchStatement":
      return lexicalDeclarations(node.cases.flatMap(({ consequent }) => consequent));
    case "ForStatement":
      return lexicalDeclarations([node.init]);
    case "ForInStatement":
    case "ForOfStatement":
      return lexicalDeclarations([node.left]);
    case "CatchClause":
      return node.param ? [node.param] : [];
    case "ClassExpression":
      return node.id ? [node.id] : [];
    case "FunctionExpression":
      return node.id ? [...node.params, node.id] : node.params;
    default:
      return isFunction(node) ? node.params : [];
  }
}

const OPENS_SCOPE = /Function|Method$|Block|^For|^(?:Program|SwitchStatement|CatchClause|ClassExpression)$/;

const bindingsIn = perObject((scope: t.Node, parent: t.Node | undefined): Map<string, Binding> => {
  const bindings = new Map<string, Binding>();
  for (const node of declaredBy(scope, parent)) {
    for (const name of boundNames(node)) {
      if (!bindings.get(name)?.declarations.push(node)) bindings.set(name, { scope, declarations: [node] });
    }
  }
  return bindings;
});

/** The `x` of `switch (x) {…}` and of `[x]() {…}` is worked out before their scope is entered. */
function precedesScope(node: t.Node, scope: t.Node): boolean {
  const head = scope.type === "SwitchStatement" ? scope.discriminant : "key" in scope ? scope.key : undefined;
  return !!head && node !== scope && contains(head, node);
}

/** What `name` means at a node. Undefined for a global. */
export function bindingOf(at: At, name: string): Binding | undefined {
  const path = [...ancestorsOf(at), at.node];
  for (let scope = path.pop(); scope; scope = path.pop()) {
    const binding = OPENS_SCOPE.test(scope.type) && bindingsIn(scope, path.at(-1)).get(name);
    if (binding && !precedesScope(at.node, scope)) return binding;
  }
  return undefined;
}

/** The scope that declares `name` as it is seen from a node, or else the program. */
export const scopeOf = (at: At, name: string): t.Node => bindingOf(at, name)?.scope ?? at.file.ast.program;

/** Whether an identifier means a variable that is declared further in than `block`. */
export function isShadowed(mention: At<t.Identifier>, block: t.Node): boolean {
  const scope = scopeOf(mention, mention.node.name);
  return scope !== block && scope.type !== "Program" && contains(block, scope);
}
