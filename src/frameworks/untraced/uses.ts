import type * as t from "@babel/types";
import { ancestorsOf, isCall, isMember, keyName, lastName, unwrap } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import { loadModule } from "../../interpret/modules.js";
import { importOf } from "../../syntax/import-of.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import { moduleOf } from "../../interpret/provenance.js";
import { nodeSpecifier, packageNameOf } from "../../syntax/specifiers.js";
import { is, optionsOf } from "../../interpret/values.js";
import { vendorOf } from "../../syntax/vendored.js";
import { walk } from "../../syntax/walk.js";
import { valueIn } from "../mcp-registration/assigned-schema.js";
import type { Library } from "../framework.js";
import { anyLibraryOf, libraryOf } from "../libraries/known.js";

/** A place where a library is used to make a tool or a server. */
export interface Use {
  library: Library;
  kind: "tool" | "server";
  name: string;
  /** The package that it was imported from. */
  from: string;
  /** The call, or else the base class or the imported type. */
  at: At;
}

/** Functions that make what their owner names, as in `FunctionTool.from(…)`. */
const FACTORY = /^(?:from|fromDefaults|make|create)$/;

/** What a node calls, builds or extends. A decorator is a call like any other. */
function targetOf(node: t.Node): t.Node | undefined {
  if (node.type === "ClassDeclaration" || node.type === "ClassExpression") return node.superClass ?? undefined;
  if (!isCall(node) && node.type !== "NewExpression") return undefined;
  const callee = unwrap(node.callee);
  return isMember(callee) && FACTORY.test(lastName(callee) ?? "") ? callee.object : callee;
}

/** The names that a file imports or destructures under other names, by the local one. */
function renamedIn({ ast }: SourceFile): Map<string | undefined, string | undefined> {
  const names = new Map<string | undefined, string | undefined>();
  for (const statement of ast.program.body) {
    for (const one of statement.type === "ImportDeclaration" ? statement.specifiers : []) {
      if (one.type === "ImportSpecifier") names.set(one.local.name, keyName(one.imported, false));
    }
    for (const { id } of statement.type === "VariableDeclaration" ? statement.declarations : []) {
      for (const one of id.type === "ObjectPattern" ? id.properties : []) {
        if (one.type === "ObjectProperty") names.set(lastName(one.value), keyName(one.key, one.computed));
      }
    }
  }
  return names;
}

/** The modules that an expression may come from. */
function modulesOf(m: Machine, at: At): (string | undefined)[] {
  // In its own monorepo, a library that we cannot read is a sibling, and its values name no package.
  const imported = importOf(at)?.module;
  const library = libraryOf(imported);
  if (library && !library.id) return [imported];
  loadModule(m, at.file.path);
  const scope = ancestorsOf(at)
    .map((node) => m.activations.get(node))
    .findLast(Boolean);
  return optionsOf(scope && valueIn(m, scope, at)).flatMap((value) => {
    // A name that an `import()` gives inside a function which has not run.
    const isUnbound = is(value, "opaque") && value.origin.op === "global";
    return isUnbound ? lateImportsIn(at.file) : [moduleOf(value)];
  });
}

const lateImportsIn = ({ text }: SourceFile): string[] =>
  [...text.matchAll(/\} ?= ?(?:await import|require)\(\s*["']([^"'\n]+)["']/g)].map(([, specifier = ""]) =>
    nodeSpecifier(specifier),
  );

function typeUse(file: SourceFile, node: t.ImportDeclaration): Use | undefined {
  const module = nodeSpecifier(node.source.value);
  const library = libraryOf(module);
  const type = node.specifiers.find(
    (one) => one.type === "ImportSpecifier" && library?.types?.includes(keyName(one.imported, false) ?? ""),
  );
  return (
    library &&
    type && { library, kind: "tool", name: type.local.name, from: packageNameOf(module), at: { file, node: type } }
  );
}

/** Where a file makes tools or servers with any of `libraries`. An import that is only a type or a client is no use. */
export function usesIn(m: Machine, file: SourceFile, libraries: Library[]): Use[] {
  const names = new Set(libraries.flatMap(({ tools = [], servers = [] }) => [...tools, ...servers]));
  const renamed = renamedIn(file);
  const uses: Use[] = [];
  walk(file.ast.program, (node) => {
    if (node.type === "ImportDeclaration") uses.push(...[typeUse(file, node) ?? []].flat());
    const target = targetOf(node);
    const written = target && lastName(target);
    const name = target?.type === "Identifier" ? (renamed.get(written) ?? written) : written;
    if (!target || !name || !names.has(name) || vendorOf(file, node)) return;
    for (const module of modulesOf(m, { file, node: target })) {
      const library = anyLibraryOf(module);
      const kind = library?.tools?.includes(name) ? "tool" : library?.servers?.includes(name) ? "server" : undefined;
      if (!library || !kind) continue;
      const at = { file, node: "superClass" in node ? target : node };
      uses.push({ library, kind, name, from: packageNameOf(module ?? ""), at });
      break;
    }
  });
  return uses.filter(({ library }) => libraries.includes(library));
}
