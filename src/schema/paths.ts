import { ANY, type ArgumentPath } from "./types.js";

/** A path or a pointer as the key of a map. */
export function pathKey(path: ArgumentPath): string {
  let text = "";
  for (const key of path) text += `${key.length}:${key}`;
  return text;
}

export const isSamePath = (a: ArgumentPath, b: ArgumentPath): boolean =>
  a.length === b.length && a.every((key, index) => key === b[index]);

/** Whether `path` is `outer`, or leads to a part of it. */
export const startsWithPath = (path: ArgumentPath, outer: ArgumentPath): boolean =>
  outer.every((key, index) => key === path[index]);

/** A path as a caller would write it: `filter.tags[]`. */
export const showPath = (path: ArgumentPath): string => path.join(".").replaceAll(`.${ANY}`, "[]");

/** An argument as the subject of a sentence. `whole` stands for all of them. */
export const subjectOf = (path: ArgumentPath, whole = "The argument object"): string =>
  path.length > 0 ? `\`${showPath(path)}\`` : whole;

/** The last key that has a name: `tags` for `filter.tags[]`. */
export const lastKeyOf = (path: ArgumentPath): string => path.findLast((key) => key !== ANY) ?? "";
