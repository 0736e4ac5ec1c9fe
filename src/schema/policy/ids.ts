import type { Json } from "../types.js";
import {
  BROAD_ID,
  DIGITS,
  ID,
  ID_OR_NAME,
  STRICT_BROAD_ID,
  STRICT_ID,
  UUID,
  isOfForm,
  ruleOf,
  type Form,
  type StringRule,
} from "./id-forms.js";
import { LONGEST_DESCRIPTION } from "./nodes.js";

export interface IdEvidence {
  name: string;
  description?: string | undefined;
  /** Examples and the default. Lists are looked into. */
  examples?: readonly Json[] | undefined;
  optional: boolean;
  // @option interpolated
  /** Whether it reaches SQL or a shell. */
  isInterpolated?: boolean;
}

const ID_NAME = /(?:^|[_.-])(?:id|gid|uid|uuid|guid)s?$/i;
const CAMEL_ID_NAME = /[a-z\d](?:ID|GID|UID|UUID|GUID)s?$|[A-Za-z\d](?:Id|Gid|Uid|Uuid|Guid)s?$/;

const TAKES_TEXT =
  /\b(?:names?|titles?|urls?|uris?|paths?|arbitrary|free[- ]?(?:form|text)|any string)\b|\bor (?:\w+ ){0,3}links?\b|\blinks? or\b/i;
const TAKES_LIST = /\b(?:commas?|(?:space|whitespace)[- ](?:separated|delimited))\b/i;
const TAKES_OTHER_LIST = /\b(?:semicolons?[- ](?:separated|delimited)|separated by semicolons?|JSON (?:array|list))\b/i;
const TAKES_LINES = /\b(?:(?:new)?line[- ](?:separated|delimited)|one per line)\b/i;
const TAKES_LABEL =
  /\bor (?:\w+ )?(?:labels?|alias(?:es)?|nickname|filename)\b|\bRFC ?(?:2?822|5322)\b|\bMessage-ID\b/i;
/** Calendars and chat channels have `#` in their IDs, and mail has angle brackets. */
const BROAD_NAME = /calendar|channel|internet_?message/i;
const TAKES_EMPTY = /\b(?:empty|blank)\b|""|''/i;

const SAYS_DIGITS =
  /(?<![\w-])(?:numeric(?:al)?|integer) (?:\w+ ){0,2}(?:g?id|identifier)s?\b|\bdigits only\b|\bonly digits\b/i;
const SAYS_UUID = /\b(?:valid|must be an?) [ug]uid\b|\b[ug]uid(?: format|[ -]?v\d)|\bformat: ?[ug]uid\b/i;
const HEDGES = /\b(?:or|either|also|not|non|unless|otherwise|usually|typically|often|may|can|use|prefix\w*)\b|[/*]/i;

const EXAMPLE_LEAD = /\b(?:e\.?g\b\.?|examples?\b|such as\b|like\b)[,: ]*([^\n]{1,200})/gi;
const QUOTED = /(?<!\w)(["'`])(.+?)\1(?!\w)/g;

export function isIdName(name: string): boolean {
  return ID_NAME.test(name) || CAMEL_ID_NAME.test(name);
}

/** The form of an ID. Undefined for other names, and where no form fits the evidence. */
export function idFormFor(evidence: IdEvidence): { form: Form; allowsEmpty: boolean } | undefined {
  const description = (evidence.description ?? "").slice(0, LONGEST_DESCRIPTION);
  if (!isIdName(evidence.name) || TAKES_LINES.test(description)) return undefined;

  const given = (evidence.examples ?? []).flat().filter((example) => typeof example === "string");
  const allowsEmpty = evidence.optional || given.includes("") || TAKES_EMPTY.test(description);
  const examples = [...given.filter(Boolean), ...examplesIn(description)];
  const fits = (form: Form): boolean => examples.every((example) => isOfForm(form, example));
  const form = candidateForms(evidence, description, examples).find(fits);
  return form && { form, allowsEmpty };
}

/** The same as a pattern and a length limit. */
export function idRuleFor(evidence: IdEvidence): StringRule | undefined {
  const id = idFormFor(evidence);
  return id && ruleOf(id.form, id.allowsEmpty);
}

/** The forms that the words allow, narrowest first. */
function candidateForms(evidence: IdEvidence, description: string, examples: string[]): Form[] {
  const { name } = evidence;
  const forms = [ID, BROAD_ID, ID_OR_NAME];
  // @option interpolated
  if (evidence.isInterpolated) forms.splice(0, 2, STRICT_ID, STRICT_BROAD_ID);
  if (TAKES_TEXT.test(description) || TAKES_OTHER_LIST.test(description) || /(?:name|url|path)_?or/i.test(name))
    return [ID_OR_NAME];
  if (TAKES_LIST.test(description) || TAKES_LABEL.test(description) || BROAD_NAME.test(name)) return forms.slice(1);
  return [...narrowForms(name, description, examples), ...forms];
}

/** Services call all sorts of tokens a "uuid", so the word counts only with an example or a statement of form. */
function narrowForms(name: string, description: string, examples: string[]): Form[] {
  if (HEDGES.test(description) || name.endsWith("s")) return [];
  const mentionsUuid = /[ug]uid/i.test(`${name} ${description}`);
  if (SAYS_UUID.test(description) || (mentionsUuid && examples.length > 0)) return [UUID];
  return SAYS_DIGITS.test(description) && !mentionsUuid ? [DIGITS] : [];
}

/** The quoted values after "e.g." and its like, or else the first word there. */
function examplesIn(description: string): string[] {
  // `matchAll` copies its pattern, and most descriptions give no example.
  if (description.search(EXAMPLE_LEAD) < 0) return [];
  return [...description.matchAll(EXAMPLE_LEAD)].flatMap(([, rest = ""]) => {
    const quoted = [...rest.matchAll(QUOTED)].map((match) => match[2] ?? "");
    const values = quoted.length > 0 ? quoted : [/^[^\s,()"'`]*[^\s,()"'`.;:?]/.exec(rest)?.[0] ?? ""];
    return values.map((value) => value.replace(/<[\w -]+>/g, "1")).filter(Boolean);
  });
}
