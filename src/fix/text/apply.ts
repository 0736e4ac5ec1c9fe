import MagicString from "magic-string";
import type { TextEdit } from "../../model/change.js";

/** Whether two edits cannot both be made. Identical ones can, and so can an insert at the edge of another edit. */
export function overlaps(a: TextEdit, b: TextEdit): boolean {
  const isSame = a.start === b.start && a.end === b.end && a.text === b.text;
  return a.file === b.file && !isSame && a.start < b.end && b.start < a.end;
}

/** Splices one file's edits into its text. Inserts at one offset keep their order, ahead of a replacement there. */
export function applyEdits(text: string, edits: TextEdit[]): string {
  const distinct = new Map(edits.map((edit) => [`${edit.start}:${edit.end}:${edit.text}`, edit]));
  const sorted = [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  const result = new MagicString(text);
  let previous: TextEdit | undefined;
  for (const edit of sorted) {
    if (edit.isOncePerFile && edit !== sorted.find((other) => other.text === edit.text)) continue;
    const { file, start, end } = edit;
    if (!(start >= 0 && start <= end && end <= text.length)) {
      throw new RangeError(`${file}: the edit at ${start}-${end} lies outside the text`);
    }
    if (previous && start < previous.end) {
      throw new Error(`${file}: the edits at ${previous.start}-${previous.end} and ${start}-${end} overlap`);
    }
    if (start === end) result.appendLeft(start, edit.text);
    else result.update(start, end, edit.text);
    previous = edit;
  }
  return result.toString();
}
