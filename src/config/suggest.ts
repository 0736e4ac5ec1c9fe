import { closest, distance } from "fastest-levenshtein";

/** A sentence that offers the likeliest of `choices` for a misspelt `word`, or undefined where none is near. */
export function didYouMean(word: string, choices: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "");
  const wanted = plain(word.slice(0, 100));
  const candidates = choices.map(plain);
  const nearest = closest(wanted, candidates);
  const match =
    distance(wanted, nearest) <= Math.max(1, Math.ceil(wanted.length / 3))
      ? nearest
      : candidates.find((candidate) => wanted.length > 3 && candidate.includes(wanted));
  return match === undefined ? undefined : `Did you mean "${choices[candidates.indexOf(match)]}"?`;
}

/** Like `didYouMean`, but falls back on listing the choices. */
export function suggest(word: string, choices: readonly string[]): string {
  return didYouMean(word, choices) ?? `Expected one of: ${choices.join(", ")}.`;
}
