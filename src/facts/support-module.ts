import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { importedHelpers, isSupportSpecifier, SUPPORT_NAME } from "../generated/helpers/imports.js";
import { helpersIn } from "../generated/helpers/read.js";
import type { SourceFile } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { moduleExtensionOf } from "../workspace/extensions.js";

/** The support module that a file imports, whether or not it is there. */
export function supportPathOf(project: Project, path: string): string | undefined {
  const specifier = project.specifiers(path).find(isSupportSpecifier);
  if (specifier === undefined) return undefined;
  const folder = dirname(resolve(dirname(path), specifier));
  return project.resolve(path, specifier) ?? join(folder, `${SUPPORT_NAME}.${moduleExtensionOf(path)}`);
}

/** The module that a file takes its helpers from. `isLacking` where it is gone, or is without one of them. */
export function supportOf(project: Project, file: SourceFile): { module?: SourceFile; isLacking: boolean } {
  const path = supportPathOf(project, file.path);
  if (path === undefined) return { isLacking: false };
  const module = project.changed.has(path) || existsSync(path) ? project.peek(path) : undefined;
  const names = [...(importedHelpers(file.ast)?.names.values() ?? [])];
  return { module, isLacking: !module || names.some((name) => !helpersIn(module.ast).declared.has(name)) };
}
