import {
  BROAD_ID_MESSAGE,
  BROAD_ID_TEXT,
  DOT_SEGMENT,
  FILE_PATH_MESSAGE,
  ID_MESSAGE,
  ID_OR_NAME_MESSAGE,
  ID_TEXT,
  NUMERIC_ID_MESSAGE,
  NUMERIC_ID_TEXT,
  PRINTABLE_TEXT,
  STRICT_BROAD_ID_MESSAGE,
  STRICT_ID_MESSAGE,
  UUID_MESSAGE,
  UUID_TEXT,
} from "../../runtime/zod/ids.js";
import { compilePattern } from "../patterns.js";
import type { NamedPattern } from "../types.js";

export interface StringRule {
  pattern: NamedPattern;
  maxLength: number;
}

/** A form of string: what a test of the generated Zod, such as `isId`, accepts. */
export interface Form {
  name: string;
  text: RegExp;
  /** What it holds nowhere. */
  without: RegExp[];
  maxLength: number;
  message: string;
}

export const DIGITS: Form = {
  name: "NUMERIC_ID",
  text: NUMERIC_ID_TEXT,
  without: [],
  maxLength: 64,
  message: NUMERIC_ID_MESSAGE,
};
export const UUID: Form = { name: "UUID", text: UUID_TEXT, without: [], maxLength: 38, message: UUID_MESSAGE };
export const ID: Form = { name: "ID", text: ID_TEXT, without: [DOT_SEGMENT], maxLength: 1024, message: ID_MESSAGE };
export const BROAD_ID: Form = {
  ...ID,
  name: "BROAD_ID",
  text: BROAD_ID_TEXT,
  maxLength: 8192,
  message: BROAD_ID_MESSAGE,
};
export const ID_OR_NAME: Form = { ...BROAD_ID, name: "ID_OR_NAME", text: PRINTABLE_TEXT, message: ID_OR_NAME_MESSAGE };
export const STRICT_ID: Form = { ...ID, name: "STRICT_ID", without: [DOT_SEGMENT, /;/], message: STRICT_ID_MESSAGE };
export const STRICT_BROAD_ID: Form = {
  ...BROAD_ID,
  name: "STRICT_BROAD_ID",
  without: [DOT_SEGMENT, /;/],
  message: STRICT_BROAD_ID_MESSAGE,
};

export const FILE_PATH: Form = { ...ID_OR_NAME, name: "FILE_PATH", maxLength: 4096, message: FILE_PATH_MESSAGE };

export const FILE_PATH_RULE: StringRule = {
  pattern: { ...ruleOf(FILE_PATH, true).pattern, name: FILE_PATH.name },
  maxLength: FILE_PATH.maxLength,
};

export const isOfForm = (form: Form, text: string, maxLength = form.maxLength): boolean =>
  text.length <= maxLength && form.text.test(text) && !form.without.some((part) => part.test(text));

export function ruleOf({ name, text, without, maxLength, message }: Form, allowsEmpty: boolean): StringRule {
  const guards = without.map(({ source }) => `(?!.*${source})`).join("");
  const source = `^${guards}(?:${text.source.slice(1, -1)})${allowsEmpty ? "?" : ""}$`;
  return { pattern: { name: allowsEmpty ? `OPTIONAL_${name}` : name, source, flags: "i", message }, maxLength };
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
