import { CHECK_HELPERS } from "./checks.js";
import { COMPOSITION_HELPERS } from "./composition.js";
import { FORMAT_HELPERS } from "./formats.js";

const HELPERS = { ...CHECK_HELPERS, ...COMPOSITION_HELPERS, ...FORMAT_HELPERS };

export type HelperName = keyof typeof HELPERS;

/** The names that helpers have unless they are taken. */
export const HELPER_NAMES: ReadonlySet<string> = new Set(Object.keys(HELPERS));

/** A helper's source in one language. `refer` gives the text that stands for a helper's name, its own too. */
export function helperSource(
  name: HelperName,
  language: "js" | "ts",
  z: string,
  refer: (name: HelperName) => string,
): string {
  return HELPERS[name]
    .replace(language === "ts" ? /[«»]/g : /«[^»]*»/g, "")
    .replace(/\bz\./g, () => `${z}.`)
    .replace(/\w+/g, (word) => (HELPER_NAMES.has(word) ? refer(word as HelperName) : word));
}
