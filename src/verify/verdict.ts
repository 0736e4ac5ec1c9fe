import type { BadCall, BadCallFailure, CallOutcome } from "./types.js";

/** JavaScript's and Node's own words for a value that reached code which could not take it. */
const CRASH =
  /is not a function|is not iterable|Cannot (?:read|set) propert|Cannot destructure|Cannot convert|argument must be (?:of type|an instance)|Maximum call stack/;
const VALIDATION =
  /-32602|invalid (?:arg|param|input|type|enum|option)|invalid_|validation|unrecognized key|\brequired\b|\bexpected\b|\bmust\b/i;

/**
 * Why a bad call does not count as refused, if it does not. `good` is what the tool's good calls did: a tool that fails
 * whatever it is sent, say for want of a database, has not shown that it checks anything.
 */
export function problemOf(
  call: BadCall,
  outcome: CallOutcome,
  good: CallOutcome[],
): BadCallFailure["problem"] | undefined {
  const { ending, text, effects } = outcome;
  if (ending === "hung" || ending === "died") return ending;
  if (ending === "result") return "accepted";
  if (effects.length > 0) return "acted";
  if (CRASH.test(text)) return "crashed";
  const failures = good.filter((other) => other.ending === "error");
  if (failures.some((other) => other.text === text)) return "unproven";
  const isAboutInput = VALIDATION.test(text) || names(text, call.field);
  return isAboutInput || failures.every((other) => other.effects.length > 0) ? undefined : "unproven";
}

function names(text: string, field: string): boolean {
  const key =
    field
      .replace(/\[\d+\]/g, "")
      .split(".")
      .at(-1) ?? "";
  return key !== "" && text.split(/[^\w$-]+/).includes(key);
}

/** Whether a call was turned away for its arguments, or got no answer. "No such note" is neither. */
export function isTurnedAway({ ending, text, effects }: CallOutcome): boolean {
  return ending === "error" ? effects.length === 0 && VALIDATION.test(text) : ending !== "result";
}

export const isLost = ({ ending }: CallOutcome): boolean => ending === "hung" || ending === "died";
