import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type * as t from "@babel/types";
import type { TsConfigJson } from "get-tsconfig";
import type { ModuleKind } from "../../generated/module-kind.js";
import { pascalCase } from "../../schema/zod/text.js";
import { isRegistrySpecifier } from "../../syntax/specifiers.js";
import { perRun } from "../../workspace/cache.js";
import { getTsconfig } from "../../workspace/libraries.js";
import { relativePosix } from "../../workspace/paths.js";
import { quoted } from "../../syntax/style.js";
import type { TextEdit } from "../../model/change.js";
import { importedZodName, moduleSystemOf, importedModuleOf, topLevelOf } from "../../syntax/imports.js";
import { lineEnd, startWithComments } from "../../syntax/lines.js";
import { endOf, startOf, type At, type SourceFile } from "../../syntax/parse.js";
import { vendorOf } from "../../syntax/vendored.js";
import { insertAt } from "./edits.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { isJavaScriptPath, isTypeScriptPath, withoutExtension } from "../../workspace/extensions.js";
import { moduleTypeOf } from "../../workspace/manifest.js";
import { braced, styleOf } from "./style.js";

type CompilerOptions = TsConfigJson.CompilerOptions;

interface ImportedName {
  imported: string;
  local: string;
  isType?: boolean;
}

/** The compiler options for the files of a folder, with `rootDir` as a whole path. */
export const compilerOptionsOf = (folder: string, name = "tsconfig.json"): CompilerOptions | undefined =>
  optionsAt(join(folder, name));

const optionsAt = perRun((path): CompilerOptions | undefined => {
  try {
    const found = getTsconfig().getTsconfig(dirname(path), basename(path));
    const options = found?.config.compilerOptions;
    return found && options?.rootDir ? { ...options, rootDir: resolve(dirname(found.path), options.rootDir) } : options;
  } catch {
    // A tsconfig that extends one which is not installed says nothing.
    return undefined;
  }
});

/** TypeScript has `import` and `export`, except in a CommonJS file under `verbatimModuleSyntax`. */
export function moduleKindOf(file: SourceFile): ModuleKind {
  if (file.language !== "ts") return { language: "js", moduleSystem: moduleSystemOf(file) };
  const { body } = file.ast.program;
  const isEsm = body.some((node) => node.type === "ImportDeclaration" && node.importKind !== "type");
  const hasRequire = body.some(({ type }) => type === "TSImportEqualsDeclaration" || type === "TSExportAssignment");
  const isVerbatim = (): boolean =>
    file.path.endsWith(".cts") && compilerOptionsOf(dirname(file.path))?.verbatimModuleSyntax === true;
  return { language: "ts", moduleSystem: !isEsm && (hasRequire || isVerbatim()) ? "cjs" : "esm" };
}

const importsByName = (file: SourceFile): boolean =>
  moduleSystemOf(file) === "esm" && moduleKindOf(file).moduleSystem === "esm";

/** The braces of an import, or of what takes a `require` apart. */
export function importList(file: SourceFile, names: ImportedName[]): string {
  const list = names.map(
    ({ imported, local, isType }) =>
      (isType ? "type " : "") +
      (imported === local ? local : `${imported}${importsByName(file) ? " as" : ":"} ${local}`),
  );
  return braced(list.join(", "), styleOf(file));
}

/** `import x = require()` has no braces, so the module gets a name, such as `serverSchemas`, and a second line. */
function typedRequire(file: SourceFile, names: ImportedName[], specifier: string, source: string): string[] {
  if (specifier === "zod") return [`import ${names[0]?.local} = require(${source})`];
  const stem = withoutExtension(basename(specifier));
  const name = claimName(
    namesIn(file.ast.program),
    pascalCase(stem).replace(/^./, (first) => first.toLowerCase()),
  );
  return [`import ${name} = require(${source})`, `const ${importList(file, names)} = ${name}`];
}

const takesApart = (node: t.Statement, previous: t.Statement | undefined): boolean =>
  previous?.type === "TSImportEqualsDeclaration" &&
  node.type === "VariableDeclaration" &&
  node.declarations.some(({ init }) => init?.type === "Identifier" && init.name === previous.id.name);

/** The usual order of imports: packages, then parents, then siblings. */
const groupOf = (specifier: string): number => (specifier.startsWith("../") ? 1 : specifier.startsWith(".") ? 2 : 0);

/** The import after which a person would put one of `specifier`: in its group, and in order where that is sorted. */
function neighbourOf(imports: t.Statement[], specifier: string): t.Statement | undefined {
  const from = (node: t.Statement): string => importedModuleOf(node) ?? "";
  const compare = (a: string, b: string): number => a.localeCompare(b, "en");
  const kin = imports.filter((node) => groupOf(from(node)) === groupOf(specifier));
  // A blank line starts a group too.
  const gap = kin.findLastIndex(({ loc }, index) => (loc?.start.line ?? 0) > (kin[index - 1]?.loc?.end.line ?? 0) + 1);
  const group = kin.slice(Math.max(gap, 0));
  const isSorted = group.map(from).join() === group.map(from).sort(compare).join();
  return (
    (isSorted ? group.findLast((node) => compare(from(node), specifier) <= 0) : undefined) ??
    group.at(-1) ??
    imports.findLast((node) => groupOf(from(node)) < groupOf(specifier)) ??
    imports.at(-1)
  );
}

/** Adds an import, or a `require`, before `user`. A module that may have effects goes last, to keep their order. */
export function addImport(user: At, names: ImportedName[], specifier: string, mayHaveEffects = false): TextEdit {
  const { file } = user;
  const style = styleOf(file);
  const isEsm = importsByName(file);
  const host = topLevelOf(user);
  const { body } = file.ast.program;
  const isEarlierImport = (node: t.Statement, index: number): boolean =>
    startOf(node) < startOf(host) &&
    (isEsm ? node.type === "ImportDeclaration" : !!importedModuleOf(node) || takesApart(node, body[index - 1])) &&
    !vendorOf(file, node);
  const earlier = body.filter(isEarlierImport);
  const last = isEsm && !mayHaveEffects ? neighbourOf(earlier, specifier) : earlier.at(-1);

  const quote = last?.type === "ImportDeclaration" ? (file.text[startOf(last.source)] as '"' | "'") : style.quote;
  const source = quoted(specifier, { quote });
  const end = (last ? file.text[endOf(last) - 1] === ";" : style.semicolons) ? ";" : "";
  const braces = importList(file, names);
  const lines =
    file.language === "ts" && moduleKindOf(file).moduleSystem === "cjs"
      ? typedRequire(file, names, specifier, source)
      : [isEsm ? `import ${braces} from ${source}` : `const ${braces} = require(${source})`];
  const statement = lines.map((line) => line + end).join(style.eol);
  if (!last) {
    const isBundle = file.ast.program.body.some((node) => vendorOf(file, node));
    const first = isBundle || !isEsm ? host : (file.ast.program.body[0] as t.Statement);
    return insertAt(file, startWithComments({ file, node: first }), statement + style.eol + style.eol);
  }
  const rest = file.text.slice(endOf(last), lineEnd(file.text, endOf(last)));
  const endsLine = /^\s*(?:\/\/.*)?$/.test(rest);
  return insertAt(
    file,
    endOf(last) + (endsLine ? rest.length : 0),
    style.eol + statement + (endsLine ? "" : style.eol),
  );
}

/** The name by which `user` can reach Zod, with the import where the file has none. */
export function importZod(user: At): { z: string; edits: TextEdit[] } {
  const { program } = user.file.ast;
  const existing = importedZodName(user.file);
  if (existing) return { z: existing, edits: [] };
  const z = claimName(namesIn(program), "z", "zod");
  return { z, edits: [addImport(user, [{ imported: "z", local: z }], "zod")] };
}

/** Deno runs TypeScript as it is, and finds a file by its real name only. */
function runsOnDeno({ path, ast }: SourceFile): boolean {
  if (ast.program.body.some((node) => isRegistrySpecifier(importedModuleOf(node) ?? ""))) return true;
  for (let folder = dirname(path); ; folder = dirname(folder)) {
    const has = (name: string): boolean => existsSync(join(folder, name));
    if (has("tsconfig.json")) return false;
    if (has("deno.json") || has("deno.jsonc")) return true;
    if (has("package.json") || folder === dirname(folder)) return false;
  }
}

function typeScriptExtension(file: SourceFile): "js" | "ts" | "none" {
  const relative = file.ast.program.body
    .map(importedModuleOf)
    .find((source) => /^\.\.?\/(?!.*\.(?:json|css)$)/.test(source ?? ""));
  if (relative) return isJavaScriptPath(relative) ? "js" : isTypeScriptPath(relative) ? "ts" : "none";
  const options = compilerOptionsOf(dirname(file.path));
  if (options?.allowImportingTsExtensions || runsOnDeno(file)) return "ts";
  const isBundled = options?.moduleResolution?.toLowerCase() === "bundler" && options.noEmit;
  return moduleTypeOf(file.path) === "module" && !isBundled ? "js" : "none";
}

/** How `file` would import the module at this path. */
export function specifierFor(file: SourceFile, module: string): string {
  const path = relativePosix(dirname(file.path), module).replace(/^(?!\.\.\/)/, "./");
  if (file.language !== "ts") return path;
  const extension = typeScriptExtension(file);
  if (extension === "ts") return path;
  return extension === "none" && path.endsWith(".ts") ? path.slice(0, -3) : path.replace(/ts$/, "js");
}
