import type * as t from "@babel/types";
import { isMember, keyName, parentOf } from "../../../syntax/ast.js";
import { isTestFile } from "../../../syntax/importers.js";
import { occurrencesOf } from "../../../syntax/names.js";
import { textOf, type At, type SourceFile } from "../../../syntax/parse.js";
import type { Project } from "../../../syntax/project.js";
import { referencesTo } from "../../../syntax/references.js";

const named = (file: SourceFile, name: string): At[] =>
  occurrencesOf(name, file.ast.program).map((node) => ({ file, node }));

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
