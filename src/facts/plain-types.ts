import type { Event } from "../interpret/events.js";
import type { Trace } from "../interpret/trace.js";
import type { Input, Value } from "../interpret/values.js";
import { pathKey } from "../schema/paths.js";
import { typeOfOperands } from "./own-checks.js";
import { inputsOf } from "./usage.js";

const SCALARS = new Set<Value>(["string", "number", "boolean"]);
const STRING_METHOD = /^(?:trim\w*|to(?:Lower|Upper)Case|split|(?:starts|ends)With|replace(?:All)?|substring|pad\w+)$/;

/** The arguments that an event says something about, with the type that it suggests. */
function hintsIn(event: Event): [Input[], Value][] {
  if (event.kind === "fallback") return [[inputsOf(event.first), typeof (event.second ?? undefined)]];
  if (event.kind === "call")
    return [[inputsOf(event.receiver), STRING_METHOD.test(event.method ?? "") ? "string" : "unknown"]];
  if (event.kind !== "compare") return [];
  return [
    [typeOfOperands(event.subject), event.other],
    [inputsOf(event.subject), typeof (event.other ?? undefined)],
  ];
}

/** By `pathKey`, the scalar type that all of a handler's `typeof` tests, defaults and method calls agree on. */
export function plainTypesOf({ events }: Trace): Map<string, string | undefined> {
  const types = new Map<string, string | undefined>();
  for (const [inputs, type] of events.flatMap(hintsIn)) {
    if (type === "undefined") continue;
    for (const key of inputs.map(({ path }) => pathKey(path))) {
      const agrees = SCALARS.has(type) && (!types.has(key) || types.get(key) === type);
      types.set(key, agrees ? String(type) : undefined);
    }
  }
  return types;
}
