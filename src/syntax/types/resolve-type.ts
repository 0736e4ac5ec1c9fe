import type * as t from "@babel/types";
import { ANY } from "../../schema/types.js";
import { keyName } from "../ast.js";
import type { At, SourceFile } from "../parse.js";
import type { Project } from "../project.js";
import { walk } from "../walk.js";

/** An object type that is written out, or "foreign" for one of a package's, whose members are not known. */
export type Shape = At<t.TSTypeLiteral | t.TSInterfaceBody> | "foreign";

const TRANSPARENT = new Set(["Promise", "Readonly", "Partial", "Required", "NonNullable", "Omit", "Pick"]);
const CONTAINERS = new Set(["Array", "ReadonlyArray", "Record", "Map", "Set"]);
const DEEPEST = 40;

export const membersOf = ({ node }: Exclude<Shape, "foreign">): t.TSTypeElement[] =>
  node.type === "TSTypeLiteral" ? node.members : node.body;

export const memberNamed = (shape: Exclude<Shape, "foreign">, name: string): t.TSTypeElement | undefined =>
  membersOf(shape).find((member) => "key" in member && keyName(member.key, member.computed) === name) ??
  membersOf(shape).find((member) => member.type === "TSIndexSignature");

function declarationsOf(project: Project, file: SourceFile, name: string, seen = new Set<string>()): At[] {
  if (seen.has(file.path + name)) return [];
  seen.add(file.path + name);
  const found: At[] = [];
  const follow = (source: t.StringLiteral, imported: string): void => {
    const path = project.resolve(file.path, source.value);
    const other = path ? project.peek(path) : undefined;
    if (other) found.push(...declarationsOf(project, other, imported, seen));
  };
  walk(file.ast.program, (node) => {
    if ((node.type === "TSInterfaceDeclaration" || node.type === "TSTypeAliasDeclaration") && node.id.name === name) {
      found.push({ file, node });
    } else if (node.type === "ExportAllDeclaration") follow(node.source, name);
    else if ((node.type === "ImportDeclaration" || node.type === "ExportNamedDeclaration") && node.source) {
      for (const one of node.specifiers) {
        if (one.type === "ImportSpecifier" && one.local.name === name)
          follow(node.source, keyName(one.imported, false) ?? name);
        if (one.type === "ExportSpecifier" && keyName(one.exported, false) === name)
          follow(node.source, one.local.name);
      }
    }
    return !node.type.endsWith("Expression");
  });
  return found;
}

/** The object types that a type has at a path of keys. `ANY` stands for an item. */
export function shapesAt(project: Project, { file, node }: At, path: readonly string[], depth = 0): Shape[] {
  const inner = (type: t.Node | null | undefined, rest = path, source = file): Shape[] =>
    type && depth < DEEPEST ? shapesAt(project, { file: source, node: type }, rest, depth + 1) : [];
  switch (node.type) {
    case "TSTypeAnnotation":
    case "TSParenthesizedType":
    case "TSTypeOperator":
    case "TSTypeAliasDeclaration":
      return inner(node.typeAnnotation);
    case "TSArrayType":
      return path.length > 0 ? inner(node.elementType, path.slice(1)) : [];
    case "TSUnionType":
    case "TSIntersectionType":
      return node.types.flatMap((type) => inner(type));
    case "TSIndexedAccessType": {
      const key = node.indexType.type === "TSLiteralType" ? keyName(node.indexType.literal, false) : undefined;
      return inner(node.objectType, [key ?? ANY, ...path]);
    }
    case "TSInterfaceDeclaration": {
      const own = inner(node.body);
      // A member that is declared again hides the inherited one.
      return path.length > 0 && own.length > 0 ? own : [...own, ...(node.extends ?? []).flatMap((base) => inner(base))];
    }
    case "TSTypeLiteral":
    case "TSInterfaceBody": {
      const [key, ...rest] = path;
      return key === undefined ? [{ file, node }] : inner(memberNamed({ file, node }, key)?.typeAnnotation, rest);
    }
    case "TSTypeReference":
    case "TSExpressionWithTypeArguments": {
      const name = keyName(node.type === "TSTypeReference" ? node.typeName : node.expression, false) ?? "";
      const parameters = node.typeParameters?.params ?? [];
      if (TRANSPARENT.has(name)) return inner(parameters[0]);
      if (CONTAINERS.has(name)) return path.length > 0 ? inner(parameters.at(-1), path.slice(1)) : ["foreign"];
      const declarations = declarationsOf(project, file, name);
      return declarations.length > 0 ? declarations.flatMap((at) => inner(at.node, path, at.file)) : ["foreign"];
    }
    default:
      return [];
  }
}
