import type * as t from "@babel/types";
import type { Entry, SchemaArgument } from "../../../model/register-call.js";
import {
  ancestorsOf,
  boundNames,
  contains,
  isFunction,
  isMember,
  keyName,
  lastName,
  unwrap,
} from "../../../syntax/ast.js";
import { importersOf } from "../../../syntax/importers.js";
import type { Machine } from "../../../interpret/machine.js";
import type { At, SourceFile } from "../../../syntax/parse.js";
import { bindingOf } from "../../../syntax/scope.js";
import { walk } from "../../../syntax/walk.js";
import { identifiersIn, mentionsOf } from "../../../syntax/names.js";

/** The function or loop that binds the variable which a call is given as its schema. */
function binderOf({ at }: SchemaArgument): t.Node | undefined {
  const node = unwrap(at.node);
  const scope = node.type === "Identifier" ? bindingOf(at, node.name)?.scope : undefined;
  return scope?.type === "Program" ? undefined : scope;
}

/** Other code that reads the entries' schemas, and so needs them to stay JSON Schema. */
export function otherReaderOf(m: Machine, argument: SchemaArgument, entries: Entry[]): At | undefined {
  const { file } = argument.at;
  const binder = argument.kind === "config" ? undefined : binderOf(argument);
  const mentions = binder ? mentionsOf(lastName(argument.at.node) ?? "", binder) : [];
  const reread = mentions.slice(1).find((node) => !contains(argument.at.node, node));
  if (reread) return { file, node: reread };

  const keys = new Set(entries.flatMap(({ key }) => key ?? []));
  const tables = [...new Set(entries.map(({ schema }) => schema.file.path))];
  let reader: At | undefined;
  for (const path of keys.size > 0 ? new Set([file.path, ...tables, ...importersOf(m.project, tables)]) : []) {
    const other = [...keys].some((key) => m.project.text(path).includes(key)) && m.project.load(path);
    if (!other) continue;
    const written = new Set<t.Node>();
    walk(other.ast.program, (node) => {
      if (node.type === "AssignmentExpression") written.add(node.left);
      const patterns =
        node.type === "ObjectPattern" ? node.properties.filter((one) => one.type === "ObjectProperty") : [];
      const reads = isMember(node)
        ? keys.has(lastName(node) ?? "") && !written.has(node)
        : patterns.some((one) => keys.has(keyName(one.key, one.computed) ?? ""));
      const isOurs =
        other === file && (contains(argument.at.node, node) || (mentions[0] && contains(node, mentions[0])));
      if (reads && !isOurs) reader ??= { file: other, node };
    });
  }
  return reader;
}

const annotationOf = (node: t.Node): t.Node | undefined => {
  const type = "typeAnnotation" in node ? node.typeAnnotation : undefined;
  return (type?.type === "TSTypeAnnotation" ? type.typeAnnotation : type) ?? undefined;
};

function declarationOfType(m: Machine, file: SourceFile, name: string): At | undefined {
  for (const statement of file.ast.program.body) {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    const isType = node?.type === "TSInterfaceDeclaration" || node?.type === "TSTypeAliasDeclaration";
    if (isType && node.id.name === name) return { file, node };
    if (node?.type !== "ImportDeclaration" || !node.specifiers.some(({ local }) => local.name === name)) continue;
    const path = m.project.resolve(file.path, node.source.value);
    const source = path && path !== file.path ? m.project.load(path) : undefined;
    const isOwn = source && new RegExp(`(?:interface|type) ${name.replaceAll("$", "\\$")}\\b`).test(source.text);
    return isOwn ? declarationOfType(m, source, name) : undefined;
  }
  return undefined;
}

/** The types that a type gives to the properties named `key`, through the user's own interfaces and aliases. */
function typesOfKey(m: Machine, type: At, key: string | undefined, seen = new Set<t.Node>()): At[] {
  if (seen.has(type.node)) return [];
  seen.add(type.node);
  const own: At[] = [];
  walk(type.node, (node) => {
    const found = node.type === "TSPropertySignature" && keyName(node.key, node.computed) === key && annotationOf(node);
    if (found) own.push({ file: type.file, node: found });
  });
  if (own.length > 0) return own;
  const named = identifiersIn(type.node).flatMap(({ name }) => declarationOfType(m, type.file, name) ?? []);
  return named.flatMap((declaration) => typesOfKey(m, declaration, key, seen));
}

/** The types that an entry has to fit. */
function typesAround({ schema }: Entry): At[] {
  return ancestorsOf(schema).flatMap((outer) => {
    const owner = outer.type === "VariableDeclarator" ? outer.id : outer;
    const nodes = [annotationOf(owner), ...(("implements" in outer && outer.implements) || [])];
    if (isFunction(outer) && outer.returnType) nodes.push(annotationOf(outer.returnType));
    const isTelling = (node: t.Node | undefined): node is t.Node =>
      (node !== undefined && identifiersIn(node).some(({ name }) => name !== "const")) || node?.type === "TSArrayType";
    return nodes.filter(isTelling).map((node) => ({ file: schema.file, node }));
  });
}

/** The written types of the entries' schemas, which must become Zod's. Undefined where one is not the user's own. */
export function typesToChange(m: Machine, argument: SchemaArgument, entries: Entry[]): At[] | undefined {
  const { file } = argument.at;
  const types: At[] = [];
  for (const entry of entries.filter(({ holder }) => !("arguments" in holder))) {
    const around = typesAround(entry).filter(
      ({ node }) => node.type !== "TSArrayType" || node.elementType.type !== "TSAnyKeyword",
    );
    const found = around.flatMap((type) => typesOfKey(m, type, entry.key));
    if (around.length > 0 && found.length === 0) return undefined;
    types.push(...found);
  }
  const variable = identifiersIn(argument.at.node)[0]?.name ?? "";
  const parameters = ancestorsOf(argument.at).flatMap((node) => (isFunction(node) ? node.params : []));
  const parameter = parameters.findLast((node) => boundNames(node).includes(variable));
  const annotation = parameter && annotationOf(parameter);
  if (annotation) {
    const isWhole =
      parameter.type === "Identifier" && unwrap(argument.at.node).type === "Identifier" && argument.kind !== "config";
    const type = { file, node: annotation };
    types.push(...(isWhole ? [type] : typesOfKey(m, type, entries[0]?.key)));
  }
  const distinct = new Map(types.map((type) => [type.node, type]));
  return [...distinct.values()].filter(({ node }) => node.type !== "TSAnyKeyword");
}
