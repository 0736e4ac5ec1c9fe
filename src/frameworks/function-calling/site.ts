import type { TracedTool } from "../../facts/traced.js";
import { validationOf } from "../../facts/validation.js";
import type { GuardedTool, GuardSlot } from "../../model/enforcement.js";
import { emptySite, skipped, type Limitation, type Site } from "../../model/site.js";
import { eventsOf } from "../../interpret/events.js";
import type { Machine } from "../../interpret/machine.js";
import type { Chain } from "../../syntax/chains.js";
import { excerpt, type At } from "../../syntax/parse.js";
import { isUnparsedZod } from "../advertised-zod/index.js";
import { toolOf } from "./definitions.js";
import { follow } from "./follow.js";
import { placeOwnZod } from "./own-zod.js";
import type { Handled, Pairing } from "./pairing.js";
import { placeGuards, type Placement } from "./placement.js";

const THROWS_NOTE =
  "No place was found to give the model this tool's result, so a refused call throws before the handler runs. Catch the error and send its message back.";

const unreadCopyNote = (at: At): string =>
  `The guard goes by the schema as written. See that \`${excerpt(at)}\` lets the model send nothing more, such as null for an optional field.`;

const NO_PLACE =
  "No statement has both this tool's name and its arguments before they are used. Put them in variables ahead of the handler, or validate in the handler.";
const NO_PLACE_FOR_ZOD = "No place was found where a check sees all of its calls.";

/** Finds out whether another spelling of a name reaches its tool, after the guard has let it pass as unknown. */
function bypassBySpelling(m: Machine, { dispatch, isText, handled }: Pairing): Limitation | undefined {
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

function slotAt({ at, name, args, isText, parses, answer, handled }: Placement, tools: GuardedTool[]): GuardSlot {
  const aborts = answer.how === "abort";
  return {
    before: at,
    tools: aborts
      ? tools.map((one) => ({ ...one, review: [one.review, THROWS_NOTE].filter(Boolean).join(" ") }))
      : tools,
    name: name ?? { literal: handled[0]?.definition.name ?? "" },
    args: (/^[\w$.]+$/.test(args) ? args.split(".") : [args]) as readonly string[] as Chain,
    checker: { kind: "table", takesText: isText, parses },
    refusal: aborts ? { how: "throw" } : answer,
  };
}

export function loopSite(m: Machine, pairing: Pairing): Site {
  const { dispatch, handled } = pairing;
  const tools = new Map<Handled, TracedTool>(
    handled.map((one) => [one, { ...toolOf(m, one.definition), trace: one.call, validation: validationOf(one.call) }]),
  );
  const toolFor = (one: Handled): TracedTool => tools.get(one) as TracedTool;
  const isGuarded = ({ call }: Handled): boolean => eventsOf(call.events, "guard").length > 0;
  const open = handled.filter((one) => !isGuarded(one) && toolFor(one).validation.by === "nothing");
  const { placements, unplaced } = placeGuards(m, pairing, open);

  for (const one of handled) {
    const guards = eventsOf(one.call.events, "guard");
    if (!guards[0] || guards.some(({ key }) => key === one.call.name)) continue;
    toolFor(one).validation = { by: "nothing" };
    const message = "Its calls pass a guard that is told another tool's name.";
    toolFor(one).limitations.push(skipped(guards[0].at, message, "Give the guard the call's own name."));
  }
  const bypass = bypassBySpelling(m, pairing);
  if (bypass) for (const one of handled.filter(isGuarded)) toolFor(one).limitations.push(bypass);

  const guarded = (one: Handled): GuardedTool => {
    const { name, unreadCopy } = one.definition;
    const review = unreadCopy && !isGuarded(one) ? unreadCopyNote(unreadCopy) : undefined;
    return { tool: toolFor(one), key: name, review };
  };
  const slots = placements.map((placement) => slotAt(placement, placement.handled.map(guarded)));
  const withZod = new Map([...tools].filter(([, tool]) => isUnparsedZod(tool)));
  for (const { placement, checker } of placeOwnZod(m, pairing, withZod))
    slots.push({ ...slotAt(placement, placement.handled.map(guarded)), checker });
  const existing = handled.flatMap((one) => {
    const [guard] = eventsOf(one.call.events, "guard");
    return guard ? [{ at: guard.at, tools: [guarded(one)] }] : [];
  });
  return {
    ...emptySite(dispatch.provider.id, dispatch.at),
    tools: [...tools.values()],
    advertisesStrictness: handled.some(({ definition }) => !definition.isOpenApi),
    enforcement: {
      kind: "guard",
      slots,
      existing,
      unplaced: { tools: unplaced.map(toolFor), why: NO_PLACE },
      whyNotOwnZod: NO_PLACE_FOR_ZOD,
    },
  };
}
