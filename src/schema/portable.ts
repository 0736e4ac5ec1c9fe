// One unwelcome keyword can make a client refuse a whole request, so what we add to a tool's list keeps to these limits.
import type { NamedPattern } from "./types.js";

/** llama.cpp's grammar takes no more repetitions. */
export const LONGEST_ADVERTISED_STRING = 1999;
const LONGEST_ADVERTISED_PATTERN = 60;
/** OpenAI refuses a lookaround and `\p`, and llama.cpp refuses `\w`, `\d` and `\s`. */
const UNPORTABLE = /\(\?<?[=!]|\\[wdsp]/i;

export const isPortable = (source: string): boolean =>
  source.length <= LONGEST_ADVERTISED_PATTERN && !UNPORTABLE.test(source);

const HEX = "[0-9a-fA-F]";

/**
 * Text without a `..` segment, in the room that there is: any dots may come before a plain character, and at most one
 * before a separator or a percent escape. The escape of a dot is left out, and so are some rare ones.
 */
function withoutDotSegment(refused: string, separators: string, escape = "%2?[03-9A-DFa-df]"): string {
  return String.raw`(\.*[^${refused}]|\.?([${separators}]|${escape}))+`;
}

const PORTABLE_FORMS: Record<string, string> = {
  ID: withoutDotSegment('\\x00- "#%-),./<>?\\\\`', "/,"),
  STRICT_ID: withoutDotSegment('\\x00- "#%-),./;<>?\\\\`', "/,"),
  BROAD_ID: withoutDotSegment("\\x00-\\x1f\"#%',./?\\\\`", "/,#"),
  STRICT_BROAD_ID: withoutDotSegment("\\x00-\\x1f\"#%',./;?\\\\`", "/,#", "%2?[03-9A-DFf]"),
  ID_OR_NAME: `${withoutDotSegment("\\x00-\\x1f#%,./?\\\\", "/\\\\,?#", "%2?[ 03-DFf]")}[.%]?`,
  NUMERIC_ID: "-?[0-9]+",
  UUID: String.raw`\{?${HEX}{8}(-?${HEX}{4}){4}${HEX}{8}\}?`,
};

/** An ID's pattern for a JSON Schema that a validator of the user's enforces, where nothing can be kept from clients. */
export function portableSource({ name, source }: NamedPattern): string | undefined {
  const form = PORTABLE_FORMS[name.replace(/^OPTIONAL_/, "")];
  if (form === undefined) return isPortable(source) ? source : undefined;
  if (!name.startsWith("OPTIONAL_")) return `^${form}$`;
  return form.startsWith("(") ? `^${form.replace("))+", "))*")}$` : `^(${form})?$`;
}
