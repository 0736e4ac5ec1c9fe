import type { Splice } from "./options.js";

/** Sorts splices and joins those that touch, so that their order is no longer in doubt. */
export function mergeSplices(splices: readonly Splice[]): Splice[] {
  const merged: Splice[] = [];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const last = merged.at(-1);
    if (!last || last.end < splice.start) merged.push({ ...splice });
    else Object.assign(last, { end: Math.max(last.end, splice.end), text: last.text + splice.text });
  }
  return merged;
}

export function applySplices(text: string, splices: readonly Splice[]): string {
  let offset = 0;
  let result = "";
  for (const splice of mergeSplices(splices)) {
    result += text.slice(offset, splice.start) + splice.text;
    offset = splice.end;
  }
  return result + text.slice(offset);
}
