import type { GuardOptions } from "../../runtime/options.js";

/** The guard's options, less those that are not plain data. */
export type StoredOptions = Omit<GuardOptions, "log" | "hasValidator">;

/** The options whose code a project gets only where it uses them. */
const PARTS =
  "aliases clients emptyObjects extraKeys extraTypes filePaths ids interpolated open optional without".split(" ");

/** `// @option a b` in the runtime, and the statement or member below it, which ends where its indentation does. */
const MARKED = /^( +)\/\/ @option (.+)\n((?:\1\/[/*].*\n)*\1\S.*\n(?:\1[ })\]].*\n)*)/gm;

export function unusedParts(options: StoredOptions): string[] {
  const used = [options, ...[options.tools ?? []].flat()].flatMap((entry) => Object.keys(entry));
  return PARTS.filter((part) => !used.includes(part));
}

/** A file of the runtime, less the code that only these options need. */
export const withoutParts = (text: string, unused: string[]): string =>
  text.replace(MARKED, (_all, _indent, parts: string, code: string) =>
    parts.split(" ").every((part) => unused.includes(part)) ? "" : code,
  );
