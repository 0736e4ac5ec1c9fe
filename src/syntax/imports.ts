import type * as t from "@babel/types";
import { moduleTypeOf } from "../workspace/manifest.js";
import { ancestorsOf, isCall, keyName, lastName, unwrap } from "./ast.js";
import type { At, SourceFile } from "./parse.js";

/** The module that a top-level statement imports or requires. */
export function importedModuleOf(node: t.Statement): string | undefined {
  if (node.type === "ImportDeclaration") return node.source.value;
  if (node.type === "TSImportEqualsDeclaration" && node.moduleReference.type === "TSExternalModuleReference")
    return node.moduleReference.expression.value;
  let value = node.type === "VariableDeclaration" ? node.declarations[0]?.init : undefined;
  while (value && (value.type === "MemberExpression" || isCall(value))) {
    if (value.type === "MemberExpression") value = unwrap(value.object) as t.Expression;
    else {
      const [first] = value.arguments;
      if (lastName(value.callee) === "require") return first?.type === "StringLiteral" ? first.value : undefined;
      value = lastName(value.callee)?.startsWith("_") ? (first as t.Expression | undefined) : undefined;
    }
  }
  return undefined;
}

export function moduleSystemOf({ ast, path, language }: SourceFile): "esm" | "cjs" {
  const { body } = ast.program;
  if (body.some(({ type }) => /^(?:Import|Export)/.test(type))) return "esm";
  if (body.some(importedModuleOf)) return "cjs";
  return language === "ts" || moduleTypeOf(path) === "module" ? "esm" : "cjs";
}

/** The statement of the program that holds a node. */
export const topLevelOf = (at: At): t.Statement => (ancestorsOf(at)[1] ?? at.node) as t.Statement;

function zodNameIn(node: t.Statement): string | undefined {
  if (importedModuleOf(node) !== "zod") return undefined;
  if (node.type === "ImportDeclaration") {
    const isZod = (one: t.ImportDeclaration["specifiers"][number]): boolean =>
      one.type !== "ImportSpecifier" || (keyName(one.imported, false) === "z" && one.importKind !== "type");
    return node.importKind === "type" ? undefined : node.specifiers.find(isZod)?.local.name;
  }
  if (node.type === "TSImportEqualsDeclaration") return node.importKind === "type" ? undefined : node.id.name;
  const id = (node as t.VariableDeclaration).declarations[0]?.id;
  if (id?.type !== "ObjectPattern") return id && lastName(id);
  const property = id.properties.find((one) => one.type === "ObjectProperty" && keyName(one.key, one.computed) === "z");
  return property?.type === "ObjectProperty" ? lastName(property.value) : undefined;
}

/** The name under which a file imports Zod, if it does. */
export const importedZodName = ({ ast }: Pick<SourceFile, "ast">): string | undefined =>
  ast.program.body.map(zodNameIn).find(Boolean);
