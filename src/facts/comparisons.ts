import { eventsOf } from "../interpret/events.js";
import { hasHoles } from "../interpret/holes.js";
import type { Trace } from "../interpret/trace.js";
import type { Comparison } from "../model/usage.js";
import { pathKey } from "../schema/paths.js";
import type { ArgumentPath } from "../schema/types.js";
import { isPassedOn } from "./own-checks.js";
import { inputsOf } from "./usage.js";

const MOST_VALUES = 19;

export function comparisonsOf({ events }: Trace): Comparison[] {
  const compared = new Map<string, { path: ArgumentPath; values: Set<string> }>();
  const switched = new Set<string>();
  for (const { at, subject, other } of eventsOf(events, "compare")) {
    for (const { path } of inputsOf(subject)) {
      const key = pathKey(path);
      if (at.node.type === "SwitchStatement") switched.add(key);
      if (typeof other !== "string" || other === "" || hasHoles(other)) continue;
      compared.set(key, { path, values: (compared.get(key)?.values ?? new Set<string>()).add(other) });
    }
  }
  return [...compared].map(([key, { path, values }]) => ({
    path,
    values: [...values],
    isOnlyCompared: values.size >= 2 && values.size <= MOST_VALUES && (switched.has(key) || !isPassedOn(events, path)),
  }));
}
