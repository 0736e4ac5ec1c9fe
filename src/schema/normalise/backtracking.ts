/**
 * A backtracking engine takes exponential time when a loop can match the same text in two ways. This builds the
 * pattern's position automaton and looks for two different cycles through one position that read the same text.
 */

const TOKEN =
  /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|\[(?:\\[^]|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|k<[^>]*>|[^])|(?:[*+?]|\{\d+(?:,\d*)?\})\??|[^]/gu;
const QUANTIFIER = /^(?:[*+?]|\{\d)/;
const ZERO_WIDTH = /^(?:[$^]|\\[bB1-9]|\\k<.*)$/;
const MAX_POSITIONS = 200;
/** A range wider than this is as good as unbounded. */
const WIDEST_RANGE = 16;
const ASCII = String.fromCharCode(...Array(128).keys());

/** A part of the pattern, by the positions where it can start and end. */
interface Part {
  first: number[];
  last: number[];
  canBeEmpty: boolean;
}
const EMPTY: Part = { first: [], last: [], canBeEmpty: true };

interface Automaton {
  /** The sample characters that each position matches, a bit each. */
  reads: bigint[];
  /** The positions that can follow each one, once for every way of getting there. */
  next: number[][];
}

const verdicts = new Map<string, boolean>();

export function canBacktrackBadly(regex: RegExp): boolean {
  if (!/\)[*+{]/.test(regex.source)) return false;
  const verdict = verdicts.get(regex.source) ?? hasAmbiguousLoop(buildAutomaton(regex));
  verdicts.set(regex.source, verdict);
  return verdict;
}

function buildAutomaton({ source, flags }: RegExp): Automaton {
  const tokens = source.match(TOKEN) ?? [];
  const samples = [...new Set(`${ASCII}\u00a0éЖ中${source}`)];
  const reads: bigint[] = [];
  const next: number[][] = [];
  let index = 0;
  let copies = 0;

  const link = (from: Part, to: Part): void => from.last.forEach((position) => next[position]?.push(...to.first));
  const join = (left: Part, right: Part): Part => {
    link(left, right);
    return {
      first: left.canBeEmpty ? [...left.first, ...right.first] : left.first,
      last: right.canBeEmpty ? [...left.last, ...right.last] : right.last,
      canBeEmpty: left.canBeEmpty && right.canBeEmpty,
    };
  };

  function readAlternatives(): Part {
    const parts: Part[] = [];
    do {
      let part = EMPTY;
      while (index < tokens.length && tokens[index] !== "|" && tokens[index] !== ")") part = join(part, readTerm());
      parts.push(part);
    } while (tokens[index++] === "|");
    return {
      first: parts.flatMap((part) => part.first),
      last: parts.flatMap((part) => part.last),
      canBeEmpty: parts.some((part) => part.canBeEmpty),
    };
  }

  function readAtom(): Part {
    const token = tokens[index++] ?? "";
    if (token.startsWith("(")) {
      const group = readAlternatives();
      return /[=!]$/.test(token) ? EMPTY : group;
    }
    if (ZERO_WIDTH.test(token)) return EMPTY;
    const atom = new RegExp(token, flags);
    reads.push(samples.reduce((bits, sample) => (bits << 1n) | (atom.test(sample) ? 1n : 0n), 0n));
    const position = next.push([]) - 1;
    return { first: [position], last: [position], canBeEmpty: false };
  }

  function readTerm(): Part {
    const start = index;
    let spare: Part | undefined = readAtom();
    const quantifier = tokens[index] ?? "";
    if (!QUANTIFIER.test(quantifier)) return spare;
    const end = index + 1;
    const copy = (): Part => {
      if (++copies > MAX_POSITIONS * 4) throw new RangeError("The pattern is too big to analyse");
      index = start;
      const part = spare ?? readAtom();
      spare = undefined;
      return part;
    };

    const [min, max] = rangeOf(quantifier);
    const loops = max - min > WIDEST_RANGE;
    let head = EMPTY;
    for (let count = loops ? 1 : 0; count < min; count++) head = join(head, copy());
    let tail = EMPTY;
    if (loops) {
      tail = copy();
      link(tail, tail);
      tail = { ...tail, canBeEmpty: tail.canBeEmpty || min === 0 };
    } else for (let count = min; count < max; count++) tail = { ...join(copy(), tail), canBeEmpty: true };
    index = end;
    return join(head, tail);
  }

  try {
    if (tokens.length <= MAX_POSITIONS * 4) readAlternatives();
  } catch {
    // What was built so far is still a true part of the pattern.
  }
  return { reads: reads.slice(0, MAX_POSITIONS), next: next.slice(0, MAX_POSITIONS) };
}

function rangeOf(quantifier: string): [number, number] {
  if (quantifier.startsWith("*")) return [0, Infinity];
  if (quantifier.startsWith("+")) return [1, Infinity];
  if (quantifier.startsWith("?")) return [0, 1];
  const [min = "", max = min] = quantifier.replace(/[{}?]/g, "").split(",");
  return [Number(min), max === "" ? Infinity : Number(max)];
}

/** Whether two runs can part at some position, read the same text and meet there again. */
function hasAmbiguousLoop({ reads, next }: Automaton): boolean {
  let budget = 200_000;
  return next.some((successors, home) => {
    const seen = new Set<number>();
    const pending: [number, number][] = [];
    const visit = (left: number, right: number): void => {
      const key = left * MAX_POSITIONS + right;
      if (budget-- < 0 || ((reads[left] ?? 0n) & (reads[right] ?? 0n)) === 0n || seen.has(key)) return;
      seen.add(key);
      pending.push([left, right]);
    };
    if (budget > 0) successors.forEach((left, at) => successors.slice(at + 1).forEach((right) => visit(left, right)));
    for (const [left, right] of pending) {
      if (left === home && right === home) return true;
      if (budget < 0) return false;
      for (const afterLeft of next[left] ?? [])
        for (const afterRight of next[right] ?? []) visit(afterLeft, afterRight);
    }
    return false;
  });
}
