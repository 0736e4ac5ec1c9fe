// One unwelcome keyword can make a client refuse a whole request, so what we add to a tool's list keeps to these limits.
import type { NamedPattern } from "./types.js";

/** llama.cpp's grammar takes no more repetitions. */
export const LONGEST_ADVERTISED_STRING = 1999;
const LONGEST_ADVERTISED_PATTERN = 60;
/** OpenAI refuses a lookaround and `\p`, and llama.cpp refuses `\w`, `\d` and `\s`. */
const UNPORTABLE = /\(\?<?[=!]|\\[wdsp]/i;

export const isPortable = (source: string): boolean =>
  source.length <= LONGEST_ADVERTISED_PATTERN && !UNPORTABLE.test(source);

/** A percent escape, other than that of a dot. */
const ESCAPE = "%[013-9A-F]|%2[0Ff]";
const HEX = "[0-9a-fA-F]";

/** Without a lookahead there is no room to tell a `..` segment from other pairs of dots, so these refuse both. */
const withoutDotPairs = (refused: string): string => String.raw`(\.?([^${refused}.%\\\x7f]|${ESCAPE}))+`;

const PORTABLE_FORMS: Record<string, string> = {
  ID: withoutDotPairs("\\x00- \"'`?#&<>()"),
  STRICT_ID: withoutDotPairs("\\x00- \"'`;?#&<>()"),
  BROAD_ID: `${withoutDotPairs("\\x00-\\x1f\"'`?")}\\.?`,
  STRICT_BROAD_ID: `${withoutDotPairs("\\x00-\\x1f\"'`;?")}\\.?`,
  ID_OR_NAME: String.raw`(\.?([^\x00-\x1f.%]|%[ -13-~]|%2[0Ff])|\.\.\.)+[.%]?`,
  NUMERIC_ID: "-?[0-9]+",
  UUID: String.raw`\{?${HEX}{8}(-?${HEX}{4}){4}${HEX}{8}\}?`,
};

/** An ID's pattern for a JSON Schema that a validator of the user's enforces, where nothing can be kept from clients. */
export function portableSource({ name, source }: NamedPattern): string | undefined {
  const form = PORTABLE_FORMS[name.replace(/^OPTIONAL_/, "")];
  if (form === undefined) return isPortable(source) ? source : undefined;
  if (!name.startsWith("OPTIONAL_")) return `^${form}$`;
  return form.startsWith("(") ? `^${form.replace("))+", "))*").replace(")+[", ")*[")}$` : `^(${form})?$`;
}
