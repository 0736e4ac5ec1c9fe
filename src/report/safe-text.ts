/** Control characters, line separators, and the invisible characters that reorder or hide text. */
const HIDDEN = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200B\u2060\uFEFF\u{E0000}-\u{E007F}]/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out every character that a terminal or a page would act on or hide. The result is one line. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => NAMED[character] ?? unicodeEscape(character));
}

/** Like `visible`, for text of any length that has to fit in a sentence. */
export function brief(text: string, limit = 600): string {
  return visible(text.length > limit ? `${text.slice(0, limit - 1)}…` : text);
}

/** JSON that parses to the same value and is safe to print. */
export function safeJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(HIDDEN, (character) =>
    character === "\n" ? character : unicodeEscape(character),
  );
}

function unicodeEscape(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}
