import { relative, sep } from "node:path";

/** A path as reports give it: relative, with forward slashes. */
export function relativePath(from: string, path: string): string {
  return relative(from, path).replaceAll(sep, "/") || ".";
}
