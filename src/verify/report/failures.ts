import type {
  BadCallFailure,
  BadCallKind,
  CallOutcome,
  GoodCallFailure,
  VerifiedTool,
  VerifyReport,
} from "../types.js";

/** A failure, for any format. `title` is our words but for `field`, and each detail is a label and the server's text. */
interface Entry {
  tool: string;
  title: string;
  field?: string;
  details: [label: string, text: string][];
}

const KINDS: Record<BadCallKind, string> = {
  "wrong-type": "a wrong type",
  "missing-key": "a missing key",
  enum: "a value that is not listed",
  bound: "a value out of bounds",
  pattern: "a value that breaks its pattern",
  format: "a value that breaks its format",
  "unknown-key": "an unknown key",
  "hostile-id": "a hostile ID",
  "prototype-key": "a prototype key",
};

const PROBLEMS: Record<BadCallFailure["problem"], string> = {
  accepted: "accepted",
  acted: "acted on",
  crashed: "crashed on",
  unproven: "failed as it does on good calls, so did not show that it refuses",
  hung: "gave no answer to",
  died: "killed the server on",
};

const ENDINGS = { result: "answer", error: "error", hung: "stderr", died: "server" };

const callOf = ({ arguments: args }: BadCallFailure | GoodCallFailure): [string, string] => [
  "call",
  JSON.stringify(args),
];

function detailsOf({ ending, text, effects }: CallOutcome): Entry["details"] {
  const sent = effects.slice(0, 3).map((effect): [string, string] => ["effect", effect]);
  return text === "" ? sent : [...sent, [ENDINGS[ending], text]];
}

function badEntry(failure: BadCallFailure): Entry {
  const { name, problem, kind, field, outcome } = failure;
  return {
    tool: name,
    title: `${PROBLEMS[problem]} ${KINDS[kind]}`,
    field,
    details: [callOf(failure), ...detailsOf(outcome)],
  };
}

function goodEntry(failure: GoodCallFailure): Entry {
  const { name, line, before, outcome } = failure;
  const which = line === undefined ? "a good call" : `the recorded call on line ${line}`;
  if (!before) return { tool: name, title: `refused ${which}`, details: [callOf(failure), ...detailsOf(outcome)] };
  const answerOf = ({ ending, text }: CallOutcome): string => (ending === "result" ? text : `(${ending}) ${text}`);
  const effectsOf = (one: CallOutcome, other: CallOutcome): string =>
    one.effects.filter((effect) => !other.effects.includes(effect)).join("; ") || "(no such effect)";
  const details = [
    ...contrast(effectsOf(before, outcome), effectsOf(outcome, before)),
    ...contrast(answerOf(before), answerOf(outcome)),
  ];
  return { tool: name, title: `changed on ${which}`, details: [callOf(failure), ...details] };
}

/** Both texts, from a little before the place where they part. */
function contrast(before: string, now: string): Entry["details"] {
  if (before === now) return [];
  let same = 0;
  while (before[same] === now[same]) same++;
  const from = (text: string): string => (same > 100 ? `…${text.slice(same - 40)}` : text);
  return [
    ["before", from(before)],
    ["now", from(now)],
  ];
}

/** Up to `limit` failures. Broken good calls come first, and each tool and kind of call has a turn before any has two. */
export function entriesOf({ tools }: VerifyReport, limit: number): { entries: Entry[]; more: number } {
  const inTurns = (lists: Entry[][]): Entry[] =>
    lists
      .flatMap((list) => list.map((entry, turn) => ({ entry, turn })))
      .toSorted((a, b) => a.turn - b.turn)
      .map(({ entry }) => entry);
  const byKind = ({ notRefused }: VerifiedTool): Entry[][] =>
    Object.keys(KINDS)
      .toReversed()
      .map((kind) => notRefused.filter((call) => call.kind === kind).map(badEntry));
  const broken = tools.map((tool) => tool.broken.map(goodEntry));
  const open = tools.map((tool) => inTurns(byKind(tool)));
  const chosen = new Set([...inTurns(broken), ...inTurns(open)].slice(0, limit));
  const all = [...broken, ...open].flat();
  return { entries: all.filter((entry) => chosen.has(entry)), more: all.length - chosen.size };
}
