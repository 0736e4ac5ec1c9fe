import type { NamedPattern } from "../types.js";

const DOT = String.raw`(?:\.|%2[eE])`;
const SEPARATOR = "%2[fF]|%5[cC]";
const OTHER_ESCAPE = String.raw`%(?:2[\da-dA-D]|5[\dabd-fABD-F]|[^\W25]`;
const PRINTABLE = String.raw`[ -~\u00a0-\u2027\u202a-\uffff]`;
/** A lookahead against `..` segments, then one class of characters, perhaps optional. */
const GUARDED = /^\^\(\?!.*%5c\)\)(?:\(\?:)?(\[.*\])(\+|\+\)\?|\*)\$$/;

/**
 * An ID pattern of ours as it can be advertised. `pattern` has no flags, and OpenAI refuses a whole request for one
 * lookahead in it, so two dots are kept away from a separator or the end by the pattern's own steps.
 */
export function standardPattern(pattern: NamedPattern): NamedPattern {
  const { source, flags } = pattern;
  const [, characters, repeat] = (flags === "i" && GUARDED.exec(source)) || [];
  if (characters === undefined) return pattern;
  return { ...pattern, source: withoutLookahead(characters, repeat === "+" ? "+" : "*"), flags: "" };
}

function withoutLookahead(characters: string, repeat: string): string {
  if (characters !== PRINTABLE) {
    const plain = characters.replace(/[./,%#]/g, "");
    const separators = characters.includes("#") ? "[/,#]" : "[/,]";
    return `^(?:${DOT}?(?:${separators}|${SEPARATOR})|${DOT}*(?:${plain}|${OTHER_ESCAPE})))${repeat}[.%]?$`;
  }
  const dots = String.raw`(?:\.{3,}|${DOT})?`;
  const plain = String.raw`[^\x00-\x1f\x7f-\x9f\u2028\u2029./\\,?#%]`;
  return String.raw`^(?:${dots}(?:[/\\,?#]|${SEPARATOR})|${DOT}*(?:${plain}|${OTHER_ESCAPE}|[ -$&-/:-@\u00a0-\u2027\u202a-\ud7ff])))${repeat}${dots}%?$`;
}

/** Whether a pattern of ours has no form that can be advertised, and so has to be checked by a refinement. */
export const isPrivatePattern = (pattern: NamedPattern): boolean => /\(\?<?[=!]/.test(standardPattern(pattern).source);
