import type { Node } from "@babel/types";
import { validationOf } from "../../facts/validation.js";
import type { TextEdit } from "../../model/change.js";
import type { Limitation, Site, Tool } from "../../model/site.js";
import type { FixSession } from "../../fix/session.js";
import { eventsOf } from "../../interpret/events.js";
import type { Machine } from "../../interpret/machine.js";
import { toolOf } from "./definitions.js";
import { follow } from "./follow.js";
import type { Handled, Pairing } from "./pairing.js";
import { placeGuards } from "./placement.js";

const THROWS_NOTE =
  "No place was found to give the model this tool's result, so a refused call throws before the handler runs. Catch the error and send its message back.";

/** Two loops can share a helper, which then needs one guard. The next pass adds the second loop's tools to it. */
const guardedBySession = new WeakMap<FixSession, Set<Node>>();

/** Finds out whether another spelling of a name reaches its tool, after the guard has let it pass as unknown. */
function wayRound(m: Machine, { dispatch, isText, handled }: Pairing): Limitation | undefined {
  const guarded = handled.find(({ call, branch }) => branch && eventsOf(call.events, "guard").length > 0);
  if (!guarded?.branch) return undefined;
  const { name } = guarded.call;
  const { node } = guarded.branch.at;
  for (const spelling of new Set([name.toUpperCase(), name.replaceAll("_", "-"), `functions.${name}`, ` ${name}`])) {
    const { steps, events } = spelling === name ? guarded.call : follow(m, dispatch, spelling, isText);
    const [guard] = eventsOf(events, "guard");
    if (!guard || guard.key === name || !steps.has(node)) continue;
    const message = `The name is rewritten after the guard, so \`${spelling}\` reaches the tool unchecked.`;
    return {
      at: guard.at,
      message,
      advice: "Give the guard the name that the tool is chosen by.",
      effect: "bypass",
    };
  }
  return undefined;
}

export function loopSite(m: Machine, pairing: Pairing): Site {
  const { dispatch, handled } = pairing;
  const tools = new Map<Handled, Tool>(
    handled.map((one) => [one, { ...toolOf(m, one.definition), trace: one.call, validation: validationOf(one.call) }]),
  );
  const toolFor = (one: Handled): Tool => tools.get(one) as Tool;
  const isGuarded = ({ call }: Handled): boolean => eventsOf(call.events, "guard").length > 0;
  const open = handled.filter((one) => !isGuarded(one) && toolFor(one).validation.by === "nothing");
  const { placements, unplaced } = placeGuards(m, pairing, open);
  for (const one of unplaced) {
    toolFor(one).limitations.push({
      at: dispatch.at,
      message: "No statement has both this tool's name and its arguments before they are used.",
      advice: "Put the name and the parsed arguments in variables ahead of the handler, or validate in the handler.",
      effect: "skipped",
    });
  }

  for (const one of handled) {
    const guards = eventsOf(one.call.events, "guard");
    if (!guards[0] || guards.some(({ key }) => key === one.call.name)) continue;
    toolFor(one).validation = { by: "nothing" };
    const message = "Its calls pass a guard that is told another tool's name.";
    toolFor(one).limitations.push({
      at: guards[0].at,
      message,
      advice: "Give the guard the call's own name.",
      effect: "skipped",
    });
  }
  const roundabout = wayRound(m, pairing);
  if (roundabout) for (const one of handled.filter(isGuarded)) toolFor(one).limitations.push(roundabout);

  const site: Site = {
    framework: dispatch.provider,
    at: dispatch.at,
    tools: [...tools.values()],
    limitations: [],
    unlisted: [],
    advertisesStrictness: handled.some(({ definition }) => !definition.isOpenApi),
  };
  site.protect = async (wanted, session) => {
    const entriesOf = (some: Handled[]): { tool: Tool; key: string }[] =>
      some.map(toolFor).flatMap((tool) => (wanted.includes(tool) ? [{ tool, key: tool.name }] : []));
    for (const one of handled.filter(isGuarded)) {
      const at = eventsOf(one.call.events, "guard")[0]?.at ?? dispatch.at;
      if (wanted.includes(toolFor(one))) session.guard({ site, at, tools: entriesOf([one]), callGuard: () => [] });
    }
    const guarded = guardedBySession.get(session) ?? new Set<Node>();
    guardedBySession.set(session, guarded);
    for (const placement of placements) {
      const { at, answer, isText } = placement;
      const entries = entriesOf(placement.handled);
      if (entries.length === 0 || guarded.has(at.node)) continue;
      guarded.add(at.node);
      if (answer.how === "abort") for (const { tool } of entries) session.note(tool, THROWS_NOTE);
      const callGuard = async (guard: string): Promise<TextEdit[]> =>
        (await import("../../fix/guard/agent-loop.js")).guardLoop(placement, guard);
      session.guard({ site, at, tools: entries, jsonText: isText, callGuard });
    }
  };
  return site;
}
