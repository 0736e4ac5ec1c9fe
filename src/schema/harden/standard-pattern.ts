import type { NamedPattern } from "../types.js";

/** A pattern of ours as the `pattern` keyword, which has no flags and is matched by code point. */
export function standardPattern({ source, flags }: NamedPattern): string {
  if (!flags.includes("i")) return source;
  return source
    .replace(/%(\d)([a-f])/g, (_, digit: string, letter: string) => `%${digit}[${letter}${letter.toUpperCase()}]`)
    .replace(String.raw`[ -~\u00a0-\u2027\u202a-\uffff]`, String.raw`[^\x00-\x1f\x7f-\x9f\u2028\u2029]`);
}
