import { readsOf } from "../../facts/usage.js";
import type { Site, Tool } from "../../model/site.js";
import type { Event } from "../../interpret/events.js";
import { showHoles } from "../../interpret/holes.js";
import type { Machine } from "../../interpret/machine.js";
import type { At } from "../../syntax/parse.js";
import { optionsOf } from "../../interpret/values.js";
import { addTo } from "../../schema/collections.js";
import { traceCall, type CallTrace, type Dispatcher } from "./calls.js";
import { catchAll, reachableMethods, usesUnchecked } from "./open-names.js";
import { signatureOf, type Routing } from "./routing.js";
import type { Served } from "./served.js";

/** More names than this that are served and not listed are reported without being followed. */
const MOST_UNLISTED_TRACED = 300;

/** An old name whose calls are read for other keys has a schema of its own, which the tool's would break. */
function readsNoMoreThan(alias: CallTrace, tool: CallTrace): boolean {
  const keysOf = (call: CallTrace): (string | undefined)[] => readsOf(call).map(({ input }) => input.path[0]);
  const known = new Set(keysOf(tool));
  return keysOf(alias).every((key) => known.has(key));
}

/** Sorts the names that are routed and not listed into other names of listed tools, and tools of their own. */
export function sortUnlisted(
  m: Machine,
  dispatcher: Dispatcher,
  served: Served[],
  { routes, aliases }: Routing,
  probe: CallTrace,
): { aliases: Map<Tool, string[]>; unlisted: Site["unlisted"] } {
  const byName = new Map(served.map((one) => [one.listed.name, one]));
  const candidates = new Map<string, At | undefined>([...aliases.keys()].map((name) => [name, undefined]));
  for (const { names, event, subject } of routes) {
    if (!optionsOf(subject).includes(probe.name)) continue;
    for (const name of names) if (!byName.has(name)) candidates.set(name, caseOf(event, name));
  }
  const strangers = [...candidates].filter(([name]) => !byName.has(name));
  const result = { aliases: new Map<Tool, string[]>(), unlisted: [] as Site["unlisted"] };
  const signatures = strangers.length > 0 ? served.map(({ call }) => signatureOf(call)) : [];
  for (const [index, [name, at]] of strangers.entries()) {
    const call = index < MOST_UNLISTED_TRACED ? traceCall(m, dispatcher, name) : undefined;
    const signature = call ? signatureOf(call) : "";
    const alike = served.filter((_, position) => signatures[position] === signature);
    const entry = aliases.get(name);
    const [target] = entry?.targets.flatMap((text) => byName.get(text) ?? []) ?? [];
    const isTarget =
      target && call && (alike.includes(target) || (signature !== "" && readsNoMoreThan(call, target.call)));
    const same = isTarget ? target : signature && alike.length === 1 ? alike[0] : undefined;
    const place = at ?? (target && signature ? entry?.at : undefined);
    if (same) addTo(result.aliases, same.tool, name);
    else if (place)
      result.unlisted.push({ name: showHoles(name), at: place, usesArguments: !!call && usesUnchecked(call) });
  }
  const known = new Set([...byName.keys(), ...candidates.keys()]);
  result.unlisted.push(...reachableMethods(m, served, probe, known), ...catchAll(m, served, probe));
  return result;
}

function caseOf({ at }: Event, name: string): At {
  const cases = at.node.type === "SwitchStatement" ? at.node.cases : [];
  const label = cases.find(({ test }) => test?.type === "StringLiteral" && test.value === name)?.test;
  return label ? { file: at.file, node: label } : at;
}
