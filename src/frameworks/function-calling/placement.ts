import type * as t from "@babel/types";
import { isWork } from "../../facts/usage.js";
import { isWithin } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import type { At } from "../../syntax/parse.js";
import { answerAt, RANKS, type Answer } from "./answer.js";
import { isInAdapter, positionsOf, type Followed, type Moment, type Step } from "./follow.js";
import type { Handled, Pairing } from "./pairing.js";
import { partsAt } from "./call-parts.js";
import { firstPointOf, missedBy, type Start } from "./uses.js";

/** Where a guard goes, what it is given there, and how it answers. */
export interface Placement {
  at: At;
  /** How many calls lie between the loop and the guard. */
  depth: number;
  handled: Handled[];
  /** Code for the name. Undefined where any name leads here, so that the guard is told the one tool's own. */
  name: string | undefined;
  args: string;
  isText: boolean;
  /** The calls of `JSON.parse` that the guard takes over. */
  parses: At[];
  answer: Answer;
}

function canHoldGuard(m: Machine, { file, node }: At): boolean {
  return m.project.isSelected(file.path) && node.type !== "BlockStatement" && !/^(?:Export|Import)/.test(node.type);
}

/** The statements that were running at a moment, the innermost first. */
function stepsAround(m: Machine, call: Followed, moment: Moment): Step[] {
  const positions = positionsOf(moment);
  return [...call.steps.values()].reverse().filter(({ at, frame }) => {
    const position = positions.get(frame);
    return position && isWithin(position, at) && canHoldGuard(m, at);
  });
}

const firstRead = ({ events }: Followed): t.Node | undefined =>
  events.find((event) => event.kind === "read" && isWork(event))?.at.node;

/** The tool whose handler an unknown name also reaches, as through a last `else` or a loop that never reads the name. */
function catchAllOf({ handled, probe }: Pairing): Handled | undefined {
  const read = firstRead(probe);
  const alike = handled.filter(({ call }) => read && firstRead(call) === read);
  return alike.length === 1 ? alike[0] : undefined;
}

interface Candidate {
  one: Handled;
  start: Start;
  steps: Step[];
}

function placeAt(m: Machine, pairing: Pairing, step: Step, lead: Candidate, open: Candidate[]): Placement | undefined {
  const { node } = step.at;
  const { call } = lead.one;
  const parts = partsAt(step, call, pairing);
  const isText = parts.args.length === 0;
  const args = parts.args[0] ?? (lead.start.takesText ? parts.text[0] : undefined);
  if (args === undefined) return undefined;
  // Another provider's call may come by here too, with its arguments elsewhere or in another form.
  const isMisread = (rival: Pairing): boolean =>
    rival.handled.some(({ call: other }) => {
      const there = other.steps.get(node);
      return there && !partsAt(there, other, rival)[isText ? "text" : "args"].includes(args);
    });
  if (!isInAdapter(call, step.frame) && pairing.rivals.some(isMisread)) return undefined;

  const catchAll = catchAllOf(pairing);
  const passing = pairing.handled.filter((one) => one.call.steps.has(node));
  if (lead.one === catchAll && passing.length > 1) return undefined;
  const group = open.filter(
    ({ one, start, steps }) =>
      (one !== catchAll || one === lead.one) &&
      (start.takesText || !isText) &&
      (steps.some(({ at }) => at.node === node) || (one.call.steps.get(node)?.order ?? Infinity) <= start.moment.order),
  );
  // An expression that happens to equal one tool's name must not be taken for the name of the call.
  const namesIn = (other: Followed): string[] | undefined => {
    const there = other.steps.get(node);
    return there && partsAt(there, other, pairing).name;
  };
  const witnesses = [pairing.probe, ...passing.slice(0, 3).map((one) => one.call)].map(namesIn);
  const name = parts.name.find((code) => witnesses.every((names) => names?.includes(code) ?? true));
  const isAlone = passing.length === 1 && (lead.one === catchAll || !pairing.probe.steps.has(node));
  if (name === undefined && !isAlone) return undefined;

  const parses = group.flatMap(({ one }) =>
    one.call.parses.filter(({ frame, isExact }) => isText && isExact && frame === one.call.steps.get(node)?.frame),
  );
  return {
    at: step.at,
    depth: step.frame.depth,
    handled: group.map(({ one }) => one),
    name: lead.one === catchAll ? undefined : name,
    args,
    isText,
    parses: [...new Map(parses.map(({ at }) => [at.node, at])).values()],
    answer: answerAt(m, pairing, step, [lead.one, ...passing.filter((one) => one !== lead.one)]),
  };
}

/** As few guards as cover the tools, each where its refusal best reaches the model, and the tools that none can cover. */
export function placeGuards(
  m: Machine,
  pairing: Pairing,
  handled: Handled[],
  { waitsForParse = false } = {},
): { placements: Placement[]; unplaced: Handled[] } {
  const { isShared = false } = pairing;
  const candidateAt = (one: Handled, start: Start): Candidate => ({
    one,
    start,
    steps: stepsAround(m, one.call, start.moment).filter(({ frame }) => !isShared || !isInAdapter(one.call, frame)),
  });
  const [placements, unplaced]: [Placement[], Handled[]] = [[], []];
  let open: Candidate[] = [];
  for (const one of handled) {
    const start = firstPointOf(one, waitsForParse, isShared);
    if (start) open.push(candidateAt(one, start));
    else unplaced.push(one);
  }
  const missedAfter = (guards: At[], { one, start }: Candidate): Moment | undefined =>
    missedBy(guards, one.call).find(
      (moment) =>
        moment.order >= start.moment.order &&
        !(isShared && isInAdapter(one.call, moment.frame)) &&
        (start.takesText || !one.call.parses.some((parse) => parse === moment)),
    );

  while (open.length > 0) {
    const lead = open.find(({ one }) => one.call.events.some(isWork)) ?? (open[0] as Candidate);
    const merit = ({ at, answer, handled: covered, name, depth }: Placement): number =>
      1e9 * Number(answer.how !== "abort") +
      1e8 * Number(!missedAfter([at], lead)) +
      1000 * covered.length +
      100 * Number(name !== undefined) +
      10 * RANKS.indexOf(answer.how) -
      depth;
    const [best] = lead.steps
      .flatMap((step) =>
        placements.some(({ at }) => at.node === step.at.node) ? [] : (placeAt(m, pairing, step, lead, open) ?? []),
      )
      .sort((a, b) => merit(b) - merit(a));
    if (best) placements.push(best);
    else unplaced.push(lead.one);
    open = open.flatMap((candidate) => {
      const { one, start } = candidate;
      if (!best?.handled.includes(one)) return candidate === lead ? [] : [candidate];
      const moment = missedAfter(
        placements.filter((some) => some.handled.includes(one)).map(({ at }) => at),
        candidate,
      );
      return moment ? [candidateAt(one, { ...start, moment })] : [];
    });
  }
  return { placements, unplaced };
}
