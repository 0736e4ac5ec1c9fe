import { calleeExcerpt } from "../../facts/editable.js";
import type { Step } from "../../model/explanation.js";
import { locate, type At } from "../../syntax/parse.js";

export const step = (at: At, text: string): Step => ({ ...locate(at), text });

/** The code of what a call calls, quoted. */
export const calleeOf = (at: At): string => `\`${calleeExcerpt(at)}\``;

/** A loop, or a helper that is called twice, passes one place several times. */
export const distinct = (steps: Step[]): Step[] => [
  ...new Map(steps.map((one) => [`${one.file}:${one.line} ${one.text}`, one])).values(),
];
