import type { TextEdit } from "../model/change.js";
import type { Intent } from "../model/issue.js";
import { endOf, startOf, textOf } from "../syntax/parse.js";
import { splice } from "./text/edits.js";

/** Turns `${label}` into `${encodeURIComponent(label)}`. TypeScript takes nothing there that may be undefined. */
export function encodeComponent({ at, isString }: Extract<Intent, { do: "encode" }>): TextEdit[] {
  const { file, node } = at;
  const needsConversion = /\.[cm]?tsx?$/.test(file.path) && !isString;
  const code = needsConversion ? `String(${textOf(at)})` : textOf(at);
  return [splice(file, startOf(node), endOf(node), `encodeURIComponent(${code})`)];
}
