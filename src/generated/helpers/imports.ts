import type * as t from "@babel/types";
import { keyName, lastName } from "../../syntax/ast.js";
import { importedModuleOf } from "../../syntax/imports.js";

/** The name of a package's support module, less its extension. */
export const SUPPORT_NAME = "toolstrict-helpers";

const SUPPORT_SPECIFIER = new RegExp(String.raw`^\.\.?/(?:.*/)?${SUPPORT_NAME}(?:\.[cm]?[jt]s)?$`);

export const isSupportSpecifier = (specifier: string | undefined): boolean => SUPPORT_SPECIFIER.test(specifier ?? "");

interface HelperImport {
  /** The statement that lists the names. After `import helpers = require()`, that is the one which takes them out. */
  node: t.Statement;
  /** Each local name, with the name of its helper. */
  names: Map<string, string>;
}

function namesOf(node: t.Statement): [string, string][] | undefined {
  if (node.type === "ImportDeclaration") {
    const named = node.specifiers.filter((one) => one.type === "ImportSpecifier");
    if (named.length < node.specifiers.length) return undefined;
    return named.map(({ local, imported }) => [local.name, keyName(imported, false) ?? ""]);
  }
  const id = node.type === "VariableDeclaration" ? node.declarations[0]?.id : undefined;
  if (id?.type !== "ObjectPattern") return undefined;
  const properties = id.properties.filter((one) => one.type === "ObjectProperty");
  return properties.map(({ key, value }) => [lastName(value) ?? "", keyName(key, false) ?? ""]);
}

/** What a file imports by name from the support module. */
export function importedHelpers({ program: { body } }: t.File): HelperImport | undefined {
  const index = body.findIndex((node) => isSupportSpecifier(importedModuleOf(node)));
  const first = body[index];
  const node = first?.type === "TSImportEqualsDeclaration" ? body[index + 1] : first;
  const names = node && namesOf(node);
  return node && names && { node, names: new Map(names) };
}
