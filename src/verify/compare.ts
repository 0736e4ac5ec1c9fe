import { diffArrays } from "diff";
import type { CallOutcome } from "./types.js";

const WORD = /[\w.+=-]+|[^]/g;
/** Past this many differing words, two runs are taken to have nothing in common. */
const MAX_EDITS = 2000;

/** Whether `now` does what `runs` did. They are one or two runs of a call, and where those differ anything may stand. */
export function isSameOutcome(runs: CallOutcome[], now: CallOutcome): boolean {
  const [first, second = first] = runs as [CallOutcome, CallOutcome?];
  if (!runs.some(({ ending }) => ending === now.ending)) return false;
  const hasAnswer = now.ending === "result" || now.ending === "error";
  if (hasAnswer && !fits(first.text, second.text, now.text)) return false;
  if (!runs.some(({ effects }) => effects.length === now.effects.length)) return false;
  return fits(first.effects.join("\n"), second.effects.join("\n"), now.effects.join("\n"));
}

function fits(first: string, second: string, text: string): boolean {
  if (text === first || text === second) return true;
  if (first === second) return false;
  const [head = "", ...rest] = commonParts(first, second);
  const tail = rest.pop() ?? "";
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(tail);
}

/** "note 4f2 of Ann" and "note 9c1 of Ann" give "note " and " of Ann". */
function commonParts(first: string, second: string): string[] {
  const changes = diffArrays(first.match(WORD) ?? [], second.match(WORD) ?? [], { maxEditLength: MAX_EDITS });
  if (!changes) return ["", ""];
  const parts = [""];
  for (const { added, removed, value } of changes) {
    if (added || removed) parts.push("");
    else parts[parts.length - 1] = value.join("");
  }
  // A lone character between two differences is chance, such as a slash in base64.
  return parts.filter((part, index) => part.length > 1 || index === 0 || index === parts.length - 1);
}
