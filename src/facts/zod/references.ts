import type * as t from "@babel/types";
import { boundNames, isFunction, isMember, keyName } from "../../syntax/ast.js";
import { isTestFile } from "../../syntax/importers.js";
import { textOf, type At, type SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { childrenOf, walk } from "../../syntax/walk.js";

interface Index {
  parents: Map<t.Node, t.Node>;
  identifiers: Map<string, t.Identifier[]>;
}

const indexes = new WeakMap<SourceFile, Index>();

function indexOf(file: SourceFile): Index {
  const known = indexes.get(file);
  if (known) return known;
  const index: Index = { parents: new Map(), identifiers: new Map() };
  walk(file.ast.program, (node) => {
    for (const child of childrenOf(node)) index.parents.set(child, node);
    if (node.type !== "Identifier") return;
    const others = index.identifiers.get(node.name);
    if (others) others.push(node);
    else index.identifiers.set(node.name, [node]);
  });
  indexes.set(file, index);
  return index;
}

export function parentOf({ file, node }: At): At {
  return { file, node: indexOf(file).parents.get(node) ?? file.ast.program };
}

function declarationsIn(node: t.Node): t.Node[] {
  if (isFunction(node)) return node.params;
  if (node.type === "BlockStatement") return node.body;
  if (node.type === "SwitchStatement") return node.cases.flatMap(({ consequent }) => consequent);
  if (node.type === "ForOfStatement" || node.type === "ForInStatement") return [node.left];
  return [];
}

/** The block or function that declares a name as it is seen from `at`, or else the program. */
export function scopeOf(at: At, name: string): t.Node {
  let current = at;
  const declares = (node: t.Node): boolean => declarationsIn(node).some((one) => boundNames(one).includes(name));
  while (current.node.type !== "Program" && !declares(current.node)) current = parentOf(current);
  return current.node;
}

function isLabel(at: At): boolean {
  const { node: parent } = parentOf(at);
  if (isMember(parent)) return parent.property === at.node && !parent.computed;
  if (parent.type === "ExportSpecifier") return parent.local !== at.node;
  if ("key" in parent && parent.key === at.node) return !("computed" in parent && parent.computed);
  return parent.type.startsWith("Import") || ("id" in parent && parent.id === at.node);
}

const named = (file: SourceFile, name: string): At[] =>
  (indexOf(file).identifiers.get(name) ?? []).map((node) => ({ file, node }));

/** Where the variable that `declaration` names is read. */
export function referencesTo(declaration: At, name: string): At[] {
  const scope = scopeOf(declaration, name);
  return named(declaration.file, name).filter(
    (at) => at.node !== declaration.node && !isLabel(at) && scopeOf(at, name) === scope,
  );
}

/** Whether an expression may stand for a whole module. */
function isModuleObject(at: At): boolean {
  const { node, file } = at;
  if (node.type !== "Identifier") return /^(?:module\.exports|\(?await import\(|require\()/.test(textOf(at));
  if (node.name === "exports") return true;
  return named(file, node.name).some((other) => {
    const { node: parent } = parentOf(other);
    if (parent.type !== "VariableDeclarator") return parent.type.startsWith("Import");
    return (
      parent.id === other.node && !!parent.init && /\b(?:require|import)\(/.test(textOf({ file, node: parent.init }))
    );
  });
}

function takersOf(at: At): At[] {
  const parent = parentOf(at);
  const { file, node } = parent;
  if (node.type === "ImportSpecifier")
    return node.imported === at.node ? referencesTo({ file, node: node.local }, node.local.name) : [];
  if (node.type === "ExportSpecifier") {
    const statement = parentOf(parent).node as t.ExportNamedDeclaration;
    return statement.source && node.local === at.node ? [at] : [];
  }
  if (isMember(node)) return node.property === at.node && isModuleObject({ file, node: node.object }) ? [parent] : [];
  const declarator =
    node.type === "ObjectProperty" && node.key === at.node ? parentOf(parentOf(parent)).node : undefined;
  if (node.type !== "ObjectProperty" || declarator?.type !== "VariableDeclarator" || !declarator.init) return [];
  const local = keyName(node.value, false);
  const isImport = declarator.id === parentOf(parent).node && isModuleObject({ file, node: declarator.init });
  return local && isImport ? referencesTo({ file, node: node.value }, local) : [];
}

function defaultImportsIn(project: Project, file: SourceFile, from: SourceFile): At[] {
  return file.ast.program.body.flatMap((node) => {
    if (node.type !== "ImportDeclaration" || project.resolve(file.path, node.source.value) !== from.path) return [];
    const local = node.specifiers.find(({ type }) => type === "ImportDefaultSpecifier")?.local;
    return local ? referencesTo({ file, node: local }, local.name) : [];
  });
}

/** Where the package reads an export. Exports go by name alone, which can only find too many. Tests are left out. */
export function importsOf(project: Project, from: SourceFile, name: string): At[] {
  const word = name === "default" ? (/([^\\/]+?)(?:[\\/]index)?\.\w+$/.exec(from.path)?.[1] ?? "") : name;
  return project.pkg
    .allFiles()
    .filter((path) => !isTestFile(project, path) && project.text(path).includes(word))
    .flatMap((path) => project.load(path) ?? [])
    .flatMap((file) => [
      ...(name === "default" ? defaultImportsIn(project, file, from) : []),
      ...named(file, name).flatMap(takersOf),
    ]);
}
