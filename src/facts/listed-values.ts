const LONGEST_DESCRIPTION = 1000;

const ITEM = String.raw`(?:"[^"\n]{1,40}"|'[^'\n]{1,40}'|\x60[^\x60\n]{1,40}\x60|\w[\w/-]{0,39}(?:\.\w+)?)(?: \([^()]{1,80}\))?`;
const SEPARATOR = String.raw`(?:,? or |, and |, ?| ?\| ?)`;
const LEAD = String.raw`(?:\b(?:one of|either|must be|can be|(?:values|options) are):? |: |\()`;
const LIST = new RegExp(String.raw`${LEAD}(${ITEM}(?:${SEPARATOR}${ITEM}){1,18})(?=\)|[.;](?:\s|$)|\n|$)`, "gi");
const LIST_ITEM = new RegExp(`(?:^|${SEPARATOR})(${ITEM})`, "gi");

/** Words that make a list a sample, or the argument something other than one value of it. */
export const NOT_EXHAUSTIVE =
  /\b(?:e\.?g|ex|etc|examples?|for instance|such as|like|including|includes?|common|custom|others?|any|commas?|separated|list of|format:|prefix\w*|supports?|syntax|query|fields)\b|\.\.\.|…/i;
const SAYS_CHOICE = /\b(?:one of|(?:valid|allowed|possible|accepted|available) (?:values|options)|options|values)\b/i;
/** A list of these says how the value may be given, as in "(ID or name)". */
const KIND_OF_VALUE =
  /^(?:ids?|gid|uuid|key|names?|slug|urls?|uri|path|e-?mail|username|login|number|string|optional|required|default|absolute|relative|address|hostname|ip|sha|branch|tag|plain|max|min|characters|lat\w*|long?\w*|x|y)$/i;

/** The values that a description gives as the only ones, as in "Priority (low, medium or high)". */
export function listedValues(description: string, isCategory: boolean): string[] | undefined {
  if (description === "") return undefined;
  const text = description.slice(0, LONGEST_DESCRIPTION);
  const lists = NOT_EXHAUSTIVE.test(text) ? [] : [...text.matchAll(LIST)];
  if (lists.length !== 1) return undefined;
  const items = [...(lists[0]?.[1] ?? "").matchAll(LIST_ITEM)].map(([, item = ""]) => item.replace(/ \(.*\)$/, ""));
  const isQuoted = (item: string): boolean => /^["'`]/.test(item);
  if (items.every(isQuoted)) return items.map((item) => item.slice(1, -1));
  if (items.some((item) => isQuoted(item) || KIND_OF_VALUE.test(item))) return undefined;
  return isCategory || SAYS_CHOICE.test(text) ? items : undefined;
}
