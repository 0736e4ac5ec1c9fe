import { sortedJson } from "../schema/json.js";

/** Key order means nothing in JSON, and parsing with Zod changes it. */
export function sortJsonText(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    return sortedJson(JSON.parse(text));
  } catch {
    return text;
  }
}

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const DAY = String.raw`\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|(?:[A-Z][a-z]+,? )?(?:${MONTH} \d\d?,?|\d\d? ${MONTH}) \d{4}`;
const CLOCK = String.raw`\d\d?(?::|%3A)\d\d(?:(?::|%3A)\d\d(?:\.\d+)?)?(?:\s?[AP]M|Z)?`;

/** What two runs in a row have in common, and a run on another day or after an edit does not. */
const UNSTEADY: [RegExp, string][] = [
  [
    new RegExp(String.raw`(?<!\d)(?:(?:${DAY})(?:(?:T|,? )${CLOCK})?|\d\d?:\d\d:\d\d(?:\.\d+)?(?:\s?[AP]M)?)`, "g"),
    "<time>",
  ],
  [/(?<![\d.])(?:1[7-9]|2\d)\d{8}(?:\d{3})?(?:\.\d+)?(?!\d)/g, "<time>"],
  [/\b\d+(?:\.\d+)? ?(?:ms|milliseconds)\b|\b\d+\.\d+ ?(?:s|seconds)\b/g, "<duration>"],
  [/(?:(?:\n|\\n) {2,}at (?:(?!\\n)[^\n"])+)+/g, " <stack>"],
];

/** Blanks out times, durations and stack traces, except those that came from the call's own arguments. */
export function steadyText(text: string, argumentsText: string): string {
  const isSent = (found: string): boolean => argumentsText.includes(found.replaceAll("%3A", ":"));
  return UNSTEADY.reduce(
    (rest, [pattern, blank]) => rest.replace(pattern, (found) => (isSent(found) ? found : blank)),
    text,
  );
}
