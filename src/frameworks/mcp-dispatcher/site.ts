import { stampOf } from "../../analysis/guard-state.js";
import type { Gap, Site, Tool } from "../../model/site.js";
import { eventsOf, type Event } from "../../source/events.js";
import { showHoles, wildcardOf } from "../../source/holes.js";
import type { Capture, Machine } from "../../source/interpreter/machine.js";
import { excerpt, type At } from "../../source/parse.js";
import { is, optionsOf, type Value } from "../../source/values.js";
import { anyName, traceCall, type CallTrace, type Dispatcher } from "./calls.js";
import { listTools, type ListedTool } from "./listing.js";
import { findMadeNames, isMadeName, type MadeName } from "./made-names.js";
import { placeGuard, type Evidence, type Placement } from "./placement.js";
import { isOnlyAliased, redispatchIn, routingOf, signatureOf, type Routing } from "./routing.js";
import { serve, type Served } from "./served.js";

/** One occasion on which the call handler was set. A shared runtime sets it once for each entry point. */
export interface Registration extends Dispatcher {
  lists: Capture[];
}

/** More names than this that are served and not listed are reported without being followed. */
const MOST_UNLISTED_TRACED = 300;
/** After this many registrations in a row that list nothing new, the rest are taken to be the same. */
const MOST_REPEATS = 3;

function serveAll(m: Machine, registrations: Registration[]): { served: Served[]; gaps: Gap[] } {
  const byName = new Map<string, { dispatcher: Dispatcher; copies: [ListedTool, ...ListedTool[]] }>();
  const gaps: Gap[] = [];
  // A server that is made anew for each session lists the same literals every time.
  const sourceOf = ({ inputSchema }: ListedTool): unknown =>
    is(inputSchema, "object") || is(inputSchema, "opaque") ? inputSchema.at.node : undefined;
  let repeats = 0;
  for (const dispatcher of registrations) {
    if (repeats++ === MOST_REPEATS) break;
    for (const listing of dispatcher.lists.map((list) => listTools(m, list))) {
      gaps.push(...listing.gaps);
      const earlier = new Set([...byName.values()].flatMap(({ copies }) => copies));
      for (const listed of listing.tools) {
        const copies = byName.get(listed.name)?.copies;
        const isSame = (copy: ListedTool): boolean =>
          copy.inputSchema === listed.inputSchema || (earlier.has(copy) && sourceOf(copy) === sourceOf(listed));
        if (copies?.some(isSame)) continue;
        if (copies) copies.push(listed);
        else byName.set(listed.name, { dispatcher, copies: [listed] });
        repeats = 0;
      }
    }
  }
  return { served: [...byName.values()].map(({ dispatcher, copies }) => serve(m, dispatcher, copies)), gaps };
}

/** Sorts the names that are routed and not listed into other names of listed tools, and tools of their own. */
function sortUnlisted(
  m: Machine,
  dispatcher: Dispatcher,
  served: Served[],
  { routes, aliases }: Routing,
  probe: CallTrace,
): { aliases: Map<Tool, string[]>; unlisted: Site["unlisted"] } {
  const byName = new Map(served.map((one) => [one.listed.name, one]));
  const candidates = new Map<string, At | undefined>([...aliases.keys()].map((name) => [name, undefined]));
  for (const { names, event, subject } of routes) {
    if (optionsOf(subject).includes(probe.name)) for (const name of names) candidates.set(name, caseOf(event, name));
  }
  const strangers = [...candidates].filter(([name]) => !byName.has(name));
  const result = { aliases: new Map<Tool, string[]>(), unlisted: [] as Site["unlisted"] };
  const signatures = strangers.length > 0 ? served.map(({ call }) => signatureOf(call)) : [];
  for (const [index, [name, at]] of strangers.entries()) {
    const signature = index < MOST_UNLISTED_TRACED ? signatureOf(traceCall(m, dispatcher, name)) : "";
    const alike = served.filter((_, position) => signatures[position] === signature);
    const target = byName.get(aliases.get(name) ?? "");
    const same = target && alike.includes(target) ? target : signature && alike.length === 1 ? alike[0] : undefined;
    if (same) result.aliases.set(same.tool, [...(result.aliases.get(same.tool) ?? []), name]);
    else if (at) result.unlisted.push({ name: showHoles(name), at });
  }
  return result;
}

function caseOf({ at }: Event, name: string): At {
  const cases = at.node.type === "SwitchStatement" ? at.node.cases : [];
  const label = cases.find(({ test }) => test?.type === "StringLiteral" && test.value === name)?.test;
  return label ? { file: at.file, node: label } : at;
}

function waysRound({ rewritten, redispatch, probe, served }: Evidence, placement: Placement | undefined): Gap[] {
  const [guard] = eventsOf(probe.events, "guard");
  const isKeyedByRewritten = guard ? guard.key !== probe.name : placement?.keys !== undefined;
  const names = served.map(({ listed }) => listed.name.toLowerCase().replaceAll("-", "_"));
  const picksTool = (key: string): boolean =>
    names.some((name) => name.endsWith(key.toLowerCase().replaceAll("-", "_")));
  const rewrite = isKeyedByRewritten
    ? undefined
    : rewritten.find((route) => !isOnlyAliased(route.subject) && route.names.some(picksTool));
  const advice = "Move the guard to where the tool is finally chosen, and give it the name that is used there.";
  const gap = (at: At, message: string): Gap[] => [{ at, message, advice, effect: "way-round" }];
  if (rewrite) {
    const step = optionsOf(rewrite.subject).find((option) => is(option, "opaque") && option !== probe.name);
    const at = is(step, "opaque") ? step.at : rewrite.event.at;
    return gap(
      at,
      `\`${excerpt(at)}\` rewrites the name after the guard's place, so another spelling reaches the tool unchecked.`,
    );
  }
  if (!redispatch || placement?.coversRedispatch) return [];
  return gap(redispatch.at, "Another tool dispatches again with a name from its arguments, which passes no guard.");
}

const isFollowable = (handler: Value): boolean =>
  optionsOf(handler).some(
    (one) =>
      is(one, "function") ||
      is(one, "native") ||
      (is(one, "opaque") && one.origin.op === "call" && one.origin.args.some(isFollowable)),
  );

/** Whether the guard has the tool's schema, and yet does not protect it. */
function isIgnored({ tool, call }: Served): boolean {
  const hasSchema = eventsOf(call.events, "guard").some(
    ({ guard, key }) => typeof key === "string" && stampOf(guard.at, key),
  );
  return hasSchema && tool.validation.by === "nothing";
}

const siteGap = (at: At, message: string, advice: string): Gap => ({ at, message, advice, effect: "left-alone" });

export function dispatcherSite(m: Machine, registrations: Registration[]): Site {
  const [dispatcher] = registrations as [Registration];
  const { at } = dispatcher;
  const { served, gaps } = serveAll(m, registrations);
  const site: Site = {
    framework: "mcp-dispatcher",
    at,
    tools: served.map(({ tool }) => tool),
    gaps,
    unlisted: [],
    advertisesStrictness: true,
  };
  if (registrations.every(({ lists }) => lists.length === 0)) {
    gaps.push(
      siteGap(
        at,
        "No handler that lists this dispatcher's tools was found.",
        "Include the file that lists them in the run.",
      ),
    );
  }
  if (served.length === 0 && gaps.length === 0) {
    gaps.push(
      siteGap(
        at,
        "No tool was found in this dispatcher's list.",
        "If tools are added at run time, validate in their handlers and suppress this finding.",
      ),
    );
  }
  if (!isFollowable(dispatcher.handler)) {
    const gap = siteGap(at, "The call handler cannot be worked out from the source.", "Validate in the handler.");
    for (const tool of site.tools) tool.gaps.push(gap);
    return site;
  }
  const [first, ...others] = served;
  if (!first) return site;

  const probe = traceCall(m, first.dispatcher, anyName(at));
  const routing = routingOf(probe);
  const { routes } = routing;
  const { aliases, unlisted } = sortUnlisted(m, first.dispatcher, served, routing, probe);
  if (gaps.length === 0) site.unlisted = unlisted;
  const open = served.filter(({ tool }) => tool.validation.by !== "library");
  if (open.length === 0) return site;

  const routePlaces = new Set(routes.map(({ event }) => event.at.node));
  const evidence: Evidence = {
    served: [first, ...others],
    probe,
    routes,
    rewritten: routes.filter(({ subject }) => subject !== probe.name),
    redispatch: served.map(({ call }) => redispatchIn(call, routePlaces)).find(Boolean),
  };
  const guardIn = ({ call }: Served): ReturnType<typeof eventsOf<"guard">>[number] | undefined =>
    eventsOf(call.events, "guard")[0];
  const isGuarded = served.some(guardIn);
  const placement = isGuarded ? undefined : placeGuard(m, evidence);
  const keyOf = (one: Served): Value => {
    const key = guardIn(one)?.key ?? placement?.keys?.get(one) ?? one.listed.nameValue;
    return (typeof key === "string" && wildcardOf(key)) || key;
  };
  const unnamed = open.filter((one) => isMadeName(keyOf(one)));
  const made = placement ? findMadeNames(m, unnamed, routes, placement.at) : new Map<Served, MadeName>();

  const roundabout = waysRound(evidence, placement);
  for (const one of open) {
    one.tool.gaps.push(...roundabout);
    if (unnamed.includes(one) && !made.has(one)) {
      const advice =
        "Pass the name in the guard's third argument, or keep it in a constant that the dispatcher can see.";
      one.tool.gaps.push(
        siteGap(one.tool.at, "The name is made at run time, and the guard cannot be told it.", advice),
      );
    } else if (isIgnored(one)) {
      const message = "The guard's answer is ignored, or an argument is used before it.";
      one.tool.gaps.push(
        siteGap(guardIn(one)?.at ?? at, message, "Return `input.refusal` unless `input.success`, ahead of any use."),
      );
    } else if (isGuarded && !guardIn(one)) {
      const message = "Its calls are answered before they reach the guard.";
      one.tool.gaps.push(siteGap(one.tool.at, message, "Move the guard above this tool's branch."));
    }
  }
  if (!isGuarded && !placement) {
    site.obstacle =
      "No place was found where the handler has both the name and the arguments of every call. Give it a `request` parameter, and include its file in the run.";
  }

  site.protect = async (tools, session) => {
    const wanted = new Set(tools);
    const chosen = served.filter(({ tool }) => wanted.has(tool));
    const madeNames = [...made.values()];
    session.guard({
      site,
      at: placement?.at ?? chosen.map(guardIn).find(Boolean)?.at ?? at,
      tools: chosen.map((one) => ({
        tool: one.tool,
        key: made.get(one)?.key ?? String(keyOf(one)),
        aliases:
          placement?.keys || guardIn(one)?.key !== (isGuarded ? one.listed.name : undefined)
            ? []
            : aliases.get(one.tool),
      })),
      madeNames: madeNames.length > 0,
      async callGuard(guard) {
        const { insertGuard } = await import("../../rewrite/insert-guard.js");
        const { at: place, name, args, canAnswer } = placement as Placement;
        const refuse = (input: string): string =>
          canAnswer ? `return ${input}.refusal;` : `throw new Error(${input}.message);`;
        return insertGuard({ at: place, guard, name: name.join("."), args, madeNames, refuse });
      },
    });
  };
  return site;
}
