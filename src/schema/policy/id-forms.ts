import { compilePattern } from "../patterns.js";
import type { NamedPattern } from "../types.js";

export interface StringRule {
  pattern: NamedPattern;
  maxLength: number;
}

/** A form of string. Its `body` repeats single characters only, which V8 matches without growing its stack. */
export interface Form {
  name: string;
  /** A lookahead that goes before the body. */
  guard?: string;
  body: string;
  maxLength: number;
  message: string;
}

const NO_DOT_SEGMENT = String.raw`(?!(?:.*(?:[/\\,]|%2f|%5c))?(?:\.|%2e){2}(?:$|[/\\,?#]|%2f|%5c))`;
const ID_CHARACTERS = String.raw`\w.:/@+=~,%*{}|!$\u00c0-\u1fff\u3041-\ud7ff`;
// Leaves out the line separators too, since the `.` of the lookahead would stop at them.
const PRINTABLE = String.raw`[ -~\u00a0-\u2027\u202a-\uffff]+`;

export const DIGITS: Form = {
  name: "NUMERIC_ID",
  body: String.raw`-?\d+`,
  maxLength: 64,
  message: "must be a numeric ID, in digits only",
};

export const UUID: Form = {
  name: "UUID",
  body: String.raw`\{?[\da-fA-F]{8}(?:-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}\}?`,
  maxLength: 38,
  message: "must be a UUID, with or without dashes",
};

export const ID: Form = {
  name: "ID",
  guard: NO_DOT_SEGMENT,
  body: `[${ID_CHARACTERS}-]+`,
  maxLength: 1024,
  message: "must be an ID: no spaces, quotes, ../ or ;?#&<>()",
};

export const BROAD_ID: Form = {
  name: "BROAD_ID",
  guard: NO_DOT_SEGMENT,
  body: String.raw`[${ID_CHARACTERS} #&^<>()[\]-]+`,
  maxLength: 8192,
  message: "must be an ID: no quotes, line breaks, ../ or ;?",
};

export const ID_OR_NAME: Form = {
  name: "ID_OR_NAME",
  guard: NO_DOT_SEGMENT,
  body: PRINTABLE,
  maxLength: 8192,
  message: "must not hold control characters or a .. segment",
};

export const FILE_PATH_RULE: StringRule = {
  pattern: {
    name: "FILE_PATH",
    source: `^${NO_DOT_SEGMENT}${PRINTABLE.replace(/\+$/, "*")}$`,
    flags: "i",
    message: "must be a path with no .. or control characters",
  },
  maxLength: 4096,
};

export function ruleOf(form: Form, allowsEmpty: boolean): StringRule {
  const body = allowsEmpty ? `(?:${form.body})?` : form.body;
  return {
    pattern: {
      name: allowsEmpty ? `OPTIONAL_${form.name}` : form.name,
      source: `^${form.guard ?? ""}${body}$`,
      flags: form.guard ? "i" : "",
      message: form.message,
    },
    maxLength: form.maxLength,
  };
}

/** Names a pattern from the config after the property that it selects. */
export function configuredPattern(source: string, property: string): NamedPattern {
  const compiled = compilePattern(source);
  const words = property
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .replace(/^[\d_]+|_$/g, "");
  return {
    name: `${words.toUpperCase() || "VALUE"}_PATTERN`,
    source: compiled?.source ?? source,
    flags: compiled?.flags ?? "",
    message: `must match ${source}`,
  };
}
