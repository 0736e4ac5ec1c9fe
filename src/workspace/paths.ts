import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { getSystemErrorMap } from "node:util";

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

/** `folder` itself, then each folder above it. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** The deepest folder that holds all of these, of which there is at least one. */
export function commonFolder([first = "", ...others]: string[]): string {
  return ancestors(first).find((folder) => others.every((other) => isInside(folder, other))) ?? first;
}

export function relativePosix(from: string, to: string): string {
  return relative(from, to).split(sep).join("/");
}

/** A path as reports give it: relative, with forward slashes. */
export const relativePath = (from: string, path: string): string => relativePosix(from, path) || ".";

/** Resolves links, also in the path of a file that does not exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

export function namesInFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A folder above the project need not be readable.
    return [];
  }
}

/** The text of an optional file, less its BOM. */
export function readOptional(file: string): string | undefined {
  try {
    return existsSync(file) ? readFileSync(file, "utf8").replace(/^\uFEFF/, "") : undefined;
  } catch {
    return undefined;
  }
}

/** "no space left on device", without the call and the path that Node adds. */
export function causeOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
