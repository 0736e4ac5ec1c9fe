import type { TextEdit } from "../model/change.js";
import type { Intent } from "../model/issue.js";
import { textOf } from "../syntax/parse.js";
import { replace } from "./text/edits.js";

/** Turns `${label}` into `${encodeURIComponent(label)}`. TypeScript takes nothing there that may be undefined. */
export function encodeComponent({ at, isString }: Extract<Intent, { do: "encode" }>): TextEdit[] {
  const needsConversion = at.file.language === "ts" && !isString;
  const code = needsConversion ? `String(${textOf(at)})` : textOf(at);
  return [replace(at, `encodeURIComponent(${code})`)];
}
