import { basename, dirname, join, relative, sep } from "node:path";
import { SUPPORT_NAME } from "../../generated/helpers/imports.js";
import type { SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { moduleExtensionOf, withoutExtension } from "../../workspace/extensions.js";
import { isInside } from "../../workspace/paths.js";
import { compilerOptionsOf, moduleKindOf } from "../text/imports.js";

/** Files with one key can import the same module: they are of one kind, and are built together. */
export function groupOf({ pkg }: Project, file: SourceFile): string {
  const rootDir = file.language === "ts" ? compilerOptionsOf(dirname(file.path))?.rootDir : undefined;
  const root = [rootDir, join(pkg.root, "src")].find((folder) => folder && isInside(folder, file.path));
  return [moduleExtensionOf(file.path), moduleKindOf(file).moduleSystem, root].join();
}

/** Every source file of the package, the planned ones too. */
export const sourcesOf = ({ pkg, changed }: Project): string[] => [...new Set([...pkg.allFiles(), ...changed.keys()])];

export const isSupportModule = (path: string): boolean => withoutExtension(basename(path)) === SUPPORT_NAME;

/** A new support module goes in the deepest folder that holds all of its users. */
export function newSupportPath([first, ...others]: [SourceFile, ...SourceFile[]]): string {
  let folder = dirname(first.path);
  for (const { path } of others) while (relative(folder, path).startsWith(`..${sep}`)) folder = dirname(folder);
  return join(folder, `${SUPPORT_NAME}.${moduleExtensionOf(first.path)}`);
}
