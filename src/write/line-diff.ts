import { diffArrays } from "diff";

/** Lines `oldStart` to `oldEnd` became lines `newStart` to `newEnd`. They count from 0, and ends are exclusive. */
export interface Region {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

type Pair = [oldLine: number, newLine: number];

/** Myers' algorithm is quadratic in the number of changes. Past this many, a stretch is split or replaced whole. */
const MAX_EDITS = 400;

/** The regions that differ, in order. */
export function changedRegions(before: string[], after: string[]): Region[] {
  const whole = trimmed(before, after, { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length });
  return (
    exactDiff(before, after, whole) ??
    gapsBetween(uniqueAnchors(before, after, whole), whole)
      .map((gap) => trimmed(before, after, gap))
      .flatMap((gap) => exactDiff(before, after, gap) ?? [gap])
  );
}

function trimmed(before: string[], after: string[], region: Region): Region {
  let { oldStart, oldEnd, newStart, newEnd } = region;
  while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart]) {
    oldStart++;
    newStart++;
  }
  while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }
  return { oldStart, oldEnd, newStart, newEnd };
}

function exactDiff(before: string[], after: string[], region: Region): Region[] | undefined {
  const { oldStart, oldEnd, newStart, newEnd } = region;
  if (oldStart === oldEnd || newStart === newEnd) return gapsBetween([], region);
  const parts = diffArrays(before.slice(oldStart, oldEnd), after.slice(newStart, newEnd), { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;

  const common: Pair[] = [];
  let [oldLine, newLine] = [oldStart, newStart];
  for (const { added, removed, count } of parts) {
    if (added) newLine += count;
    else if (removed) oldLine += count;
    else for (let step = 0; step < count; step++) common.push([oldLine++, newLine++]);
  }
  return gapsBetween(common, region);
}

function gapsBetween(common: Pair[], region: Region): Region[] {
  const gaps: Region[] = [];
  let { oldStart, newStart } = region;
  for (const [oldEnd, newEnd] of [...common, [region.oldEnd, region.newEnd] satisfies Pair]) {
    if (oldEnd > oldStart || newEnd > newStart) gaps.push({ oldStart, oldEnd, newStart, newEnd });
    oldStart = oldEnd + 1;
    newStart = newEnd + 1;
  }
  return gaps;
}

/** As in patience diff: the longest run, in order, of lines that occur once on each side. */
function uniqueAnchors(before: string[], after: string[], region: Region): Pair[] {
  const inAfter = uniqueLines(after, region.newStart, region.newEnd);
  interface Run {
    last: Pair;
    rest: Run | undefined;
  }
  const bestOfLength: Run[] = [];
  for (const [text, oldLine] of uniqueLines(before, region.oldStart, region.oldEnd)) {
    const newLine = inAfter.get(text);
    if (oldLine === undefined || newLine === undefined) continue;
    let [low, high] = [0, bestOfLength.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((bestOfLength[middle] as Run).last[1] < newLine) low = middle + 1;
      else high = middle;
    }
    bestOfLength[low] = { last: [oldLine, newLine], rest: bestOfLength[low - 1] };
  }

  const anchors: Pair[] = [];
  for (let run = bestOfLength.at(-1); run; run = run.rest) anchors.push(run.last);
  return anchors.reverse();
}

/** Each line's position, or undefined for one that is repeated. */
function uniqueLines(lines: string[], start: number, end: number): Map<string, number | undefined> {
  const positions = new Map<string, number | undefined>();
  for (let index = start; index < end; index++) {
    const line = lines[index] as string;
    positions.set(line, positions.has(line) ? undefined : index);
  }
  return positions;
}
