import { ANY, type ArgumentPath } from "../schema/types.js";
import { is, isPrimitive, isTainted, type Input, type Opaque, type Value } from "../interpret/values.js";
import { calleeNameOf, methodOf } from "./steps.js";

/** A place in some text where an argument's own characters stand. */
export interface Hole {
  input: Input;
  /** Of the string itself: for a list that is joined, that of its items. */
  path: ArgumentPath;
  /** The text that comes before it. */
  before: string;
  /** The patterns that were replaced in it, or that it was split at, on the way. */
  removed: Value[];
}

const UNKNOWN_PART = "\u0001";
const LONGEST_CONTEXT = 4000;
const DEEPEST_STEP = 200;
/** A repeated group can take exponential time, so such a pattern of the user's is never run. */
const REPEATED_GROUP = /\)[*+{]/;

const KEEPS_ARGUMENTS =
  /^(?:String|decodeURI(?:Component)?|path(?:[./](?:posix|win32))?\.(?:join|resolve|normalize|dirname))$/;
const KEEPS_RECEIVER = /^(?:trim(?:Start|End)?|to(?:Lower|Upper)Case|toString|slice|substring|join)$/;
const REMOVES = /^(?:replace|replaceAll|split)$/;

/**
 * Writes out a value as text, and tells where arguments stand in it. Only steps that are known to keep an argument's
 * characters are followed: any other call may be the one that escapes them.
 */
export function spell(root: Value): { text: string; holes: Hole[] } {
  const holes: Hole[] = [];
  const spelt = new Map<Value, string>();

  function visit(value: Value, before: string, removed: Value[], depth: number): string {
    if (isPrimitive(value)) return String(value ?? "");
    if (is(value, "input")) holes.push({ input: value, path: value.path, before, removed });
    if (is(value, "input") || depth > DEEPEST_STEP) return UNKNOWN_PART;
    let text = spelt.get(value);
    if (text === undefined) {
      if (is(value, "choice")) {
        const texts = value.options.map((option) => visit(option, before, removed, depth + 1));
        text = texts.reduce((longest, one) => (one.length > longest.length ? one : longest));
      } else
        text = is(value, "opaque") && isTainted(value) ? visitStep(value, before, removed, depth + 1) : UNKNOWN_PART;
      spelt.set(value, (text = text.slice(0, LONGEST_CONTEXT)));
    }
    return text;
  }

  function visitStep(step: Opaque, before: string, removed: Value[], depth: number): string {
    const { origin } = step;
    const inTurn = (parts: Value[]): string =>
      parts.reduce<string>((text, part) => text + visit(part, before + text, removed, depth), "");
    if (origin.op === "text") return inTurn(origin.parts);
    if (origin.op === "member" && typeof origin.key === "number") return visit(origin.object, before, removed, depth);
    if (origin.op !== "call") return UNKNOWN_PART;
    if (KEEPS_ARGUMENTS.test(calleeNameOf(step))) return inTurn(origin.args);
    const method = methodOf(step) ?? "";
    const receiver = is(origin.callee, "opaque") && origin.callee.origin.op === "member" && origin.callee.origin.object;
    if (method === "join" && is(receiver, "input")) {
      holes.push({ input: receiver, path: [...receiver.path, ANY], before, removed });
      return UNKNOWN_PART;
    }
    if (REMOVES.test(method)) return visit(receiver, before, [...removed, origin.args[0]], depth);
    return KEEPS_RECEIVER.test(method) ? visit(receiver, before, removed, depth) : UNKNOWN_PART;
  }

  return { text: visit(root, "", [], 0), holes };
}

/** Whether a string or a regular expression of the handler's is found in some text. An unknown one may be. */
export function isFoundIn(pattern: Value, text: string): boolean {
  if (typeof pattern === "string") return text.includes(pattern);
  if (!is(pattern, "regexp") || REPEATED_GROUP.test(pattern.source)) return true;
  try {
    return new RegExp(pattern.source, pattern.flags).test(text);
  } catch {
    return true;
  }
}

/** The samples that would come through a hole unchanged. */
export const surviving = ({ removed }: Hole, samples: readonly string[]): string[] =>
  samples.filter((sample) => !removed.some((pattern) => isFoundIn(pattern, sample)));

/** The quote that is open at the end of some SQL or of a command. */
export function openQuote(text: string, quotes: string): string | undefined {
  let open: string | undefined;
  for (const character of text.replace(/\\[^]/g, "")) {
    if (character === (open === "[" ? "]" : open)) open = undefined;
    else if (open === undefined && quotes.includes(character)) open = character;
  }
  return open;
}
