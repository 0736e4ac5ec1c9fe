import type * as t from "@babel/types";
import { inputsOf, isWork } from "../../facts/usage.js";
import { ancestorsOf, contains, isWithin, roundOf, statementsOf } from "../../syntax/ast.js";
import type { Event } from "../../interpret/events.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import { is } from "../../interpret/values.js";
import { isInAdapter, positionsOf, type Followed, type Moment } from "./follow.js";
import type { Handled } from "./pairing.js";

const triesAround = (moment: Pick<Moment, "at" | "frame">): t.Node[] =>
  [...positionsOf(moment).values()].flatMap((at) =>
    ancestorsOf(at).filter((node) => node.type === "TryStatement" && node.handler && contains(node.block, at.node)),
  );

export interface Start {
  moment: Moment;
  /** Whether the guard may be given the text. Where the code copes with bad JSON in its own way, it is left to. */
  takesText: boolean;
}

/** Whether a guard before a statement has run by a moment. */
function covers(guard: At, moment: Pick<Moment, "at" | "frame">): boolean {
  const parent = ancestorsOf(guard).at(-1);
  const end = endOf(statementsOf(parent)?.at(-1) ?? guard.node);
  return [...positionsOf(moment).values()].some(
    ({ file, node }) => file === guard.file && startOf(node) >= startOf(guard.node) && endOf(node) <= end,
  );
}

/** The parses and reads that handle the same call in another branch than the guards'. */
export function missedBy(guards: At[], { events, parses }: Followed): Moment[] {
  const rounds = guards.map((at) => ({ ...at, node: roundOf(at) ?? at.file.ast.program }));
  const isInRound = (moment: Moment): boolean =>
    [...positionsOf(moment).values()].some((position) => rounds.some((round) => isWithin(position, round)));
  const uses = events.flatMap((event, order) => {
    const isUse = event.kind === "read" || (event.kind === "call" && event.args.some((arg) => is(arg, "input")));
    return isUse && isWork(event) ? [{ at: event.at, frame: event.frame, order }] : [];
  });
  return [...parses.filter(({ isExact }) => isExact), ...uses]
    .filter((moment) => !guards.some((guard) => covers(guard, moment)) && isInRound(moment))
    .sort((a, b) => a.order - b.order);
}

/** A key that the loop adds, such as the user's ID, is not in the schema, so the guard has to come first. */
function changesArguments(event: Event): boolean {
  const isAssign = event.kind === "call" && event.method === "assign";
  return inputsOf(event.kind === "write" ? event.target : isAssign ? event.args[0] : undefined).length > 0;
}

/** The point that the guard must come before: the parse, the first use of an argument, or the tool's own branch. */
export function firstPointOf({ call, branch }: Handled, waitsForParse: boolean, isShared: boolean): Start | undefined {
  const counts = ({ frame }: Pick<Moment, "frame">): boolean => !isShared || !isInAdapter(call, frame);
  // The guard of other tools lets this one's calls through.
  const order = call.events.findIndex(
    (event) => event.kind !== "guard" && (isWork(event) || changesArguments(event)) && counts(event),
  );
  const work = call.events[order];
  const use = work && { at: work.at, frame: work.frame, order };
  const parse = call.parses.find(counts);
  const first = use ?? (parse && (!branch || branch.order < parse.order) ? parse : branch) ?? parse;
  if (waitsForParse) return first && { moment: first, takesText: false };
  if (!first || !parse) return first && { moment: first, takesText: true };
  const around = triesAround(first);
  const isBare = parse.isExact && triesAround(parse).every((node) => around.includes(node));
  return { moment: isBare && parse.order <= first.order ? parse : first, takesText: isBare };
}
