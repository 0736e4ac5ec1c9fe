import { PROTOTYPE_STEP, SAFE_KEY_MESSAGE } from "../../runtime/zod/ids.js";
import * as forms from "../policy/id-forms.js";
import type { NamedPattern } from "../types.js";
import type { HelperName } from "./context.js";

/** How Zod applies one of our own patterns: by a function of the runtime, of which clients see nothing. */
export interface StringTest {
  pattern: NamedPattern;
  helper: HelperName;
  message: HelperName;
  allowsEmpty: boolean;
  /** The length that the function allows unless it is given another. */
  maxLength: number | undefined;
}

/** A string that picks the object to write to. */
export const SAFE_KEY: NamedPattern = {
  name: "SAFE_KEY",
  source: `^(?![^]*${PROTOTYPE_STEP.source})`,
  flags: "",
  message: SAFE_KEY_MESSAGE,
};

const FORM_TESTS: [forms.Form, HelperName, HelperName][] = [
  [forms.ID, "isId", "ID_MESSAGE"],
  [forms.STRICT_ID, "isStrictId", "STRICT_ID_MESSAGE"],
  [forms.BROAD_ID, "isBroadId", "BROAD_ID_MESSAGE"],
  [forms.STRICT_BROAD_ID, "isStrictBroadId", "STRICT_BROAD_ID_MESSAGE"],
  [forms.ID_OR_NAME, "isIdOrName", "ID_OR_NAME_MESSAGE"],
  [forms.DIGITS, "isNumericId", "NUMERIC_ID_MESSAGE"],
  [forms.UUID, "isUuid", "UUID_MESSAGE"],
];

export const STRING_TESTS: readonly StringTest[] = [
  ...FORM_TESTS.flatMap(([form, helper, message]) =>
    [false, true].map((allowsEmpty) => ({ ...forms.ruleOf(form, allowsEmpty), helper, message, allowsEmpty })),
  ),
  { ...forms.FILE_PATH_RULE, helper: "isFilePath", message: "FILE_PATH_MESSAGE", allowsEmpty: false },
  { pattern: SAFE_KEY, helper: "isSafeKey", message: "SAFE_KEY_MESSAGE", allowsEmpty: false, maxLength: undefined },
];

/** Undefined for a pattern of the user's. */
export const testOf = ({ name, source }: NamedPattern): StringTest | undefined =>
  STRING_TESTS.find(({ pattern }) => pattern.name === name && pattern.source === source);

/** The function for `.refine()`. `declared` is the schema's own `maxLength`, which takes the place of a lower one. */
export function testCode(
  test: StringTest,
  declared: number | undefined,
  nameOf: (helper: HelperName) => string,
): string {
  const isLonger = declared !== undefined && declared > (test.maxLength ?? Infinity);
  const limit = declared === Number.MAX_SAFE_INTEGER ? Infinity : declared;
  const code = isLonger ? `(text) => ${nameOf(test.helper)}(text, ${limit})` : nameOf(test.helper);
  return test.allowsEmpty ? `${nameOf("orEmpty")}(${code})` : code;
}
