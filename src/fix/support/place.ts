import { basename, dirname, join, resolve } from "node:path";
import { SUPPORT_NAME } from "../../generated/helpers/imports.js";
import { importedModuleOf } from "../../syntax/imports.js";
import type { SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { moduleExtensionOf, withoutExtension } from "../../workspace/extensions.js";
import { commonFolder, isInside, relativePosix } from "../../workspace/paths.js";
import { compilerOptionsOf, moduleKindOf } from "../text/imports.js";

export const topFolderOf = ({ pkg }: Project, path: string): string =>
  relativePosix(pkg.root, dirname(path)).split("/")[0] as string;

/** Whether a file outside `src`, such as a script, runs code from there, and so can take our modules from there too. */
export function importsFromSrc(project: Project, { path, ast }: SourceFile): boolean {
  const isFromSrc = (specifier: string): boolean =>
    specifier.startsWith(".") && topFolderOf(project, resolve(dirname(path), specifier)) === "src";
  return ast.program.body.some(
    (node) => !("importKind" in node && node.importKind === "type") && isFromSrc(importedModuleOf(node) ?? ""),
  );
}

/** Files with one key can import the same module: they are of one kind, and are built together. */
export function groupOf(project: Project, file: SourceFile): string {
  const src = join(project.pkg.root, "src");
  const rootDir = file.language === "ts" ? compilerOptionsOf(dirname(file.path))?.rootDir : undefined;
  const root =
    [rootDir, src].find((folder) => folder && isInside(folder, file.path)) ??
    (importsFromSrc(project, file) ? src : "");
  return [moduleExtensionOf(file.path), moduleKindOf(file).moduleSystem, root].join();
}

/** Every source file of the package, the planned ones too. */
export const sourcesOf = ({ pkg, changed }: Project): string[] => [...new Set([...pkg.allFiles(), ...changed.keys()])];

export const isSupportModule = (path: string): boolean => withoutExtension(basename(path)) === SUPPORT_NAME;

/** The outermost folder around a path that must not be given a module of ours. There is no way out of `src`. */
export const loadedFolderOf = ({ loadedFolders, pkg }: Project, path: string): string | undefined =>
  [...loadedFolders]
    .filter((folder) => isInside(folder, path) && folder !== pkg.root && folder !== join(pkg.root, "src"))
    .sort()[0];

/** A new support module goes in the deepest folder that holds all of its users, or all of those in `src`. */
export function newSupportPath(project: Project, users: SourceFile[]): string {
  const inSrc = users.filter(({ path }) => topFolderOf(project, path) === "src");
  const isShared = inSrc.length > 0 && users.every((file) => inSrc.includes(file) || importsFromSrc(project, file));
  const paths = (isShared ? inSrc : users).map(({ path }) => path);
  const name = `${SUPPORT_NAME}.${moduleExtensionOf(paths[0] ?? "")}`;
  const path = join(commonFolder(paths.map(dirname)), name);
  return join(dirname(loadedFolderOf(project, path) ?? path), name);
}
