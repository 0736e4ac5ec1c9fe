import type { TextEdit } from "./change.js";

/** The edits that change a schema or, as a clause that can follow a colon, why there can be none. */
export type Amendment = { edits: TextEdit[]; reason?: undefined } | { edits?: undefined; reason: string };

/** All of the edits, or the first reason against any of them. */
export function joinAmendments(parts: Amendment[]): Amendment {
  return parts.find(({ edits }) => !edits) ?? { edits: parts.flatMap(({ edits }) => edits ?? []) };
}
