import { eventsOf, stackOf, type Event } from "../interpret/events.js";
import { sourcesOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, type Value } from "../interpret/values.js";
import { ANY, type Schema } from "../schema/types.js";
import { contains, isFunction, keyName } from "../syntax/ast.js";
import { textOf } from "../syntax/parse.js";
import { walk } from "../syntax/walk.js";
import { keysOf, nodesAt } from "./schema-paths.js";
import { nameOf } from "./steps.js";
import { valuesOf } from "./usage.js";

const holdsAll = (value: Value): boolean =>
  sourcesOf(value).some((source) => is(source, "input") && source.path.length === 0);

/** Whether any field could be used here without a read of its name. */
function mayUseAnyField(event: Event): boolean {
  if (event.logging) return false;
  switch (event.kind) {
    case "read":
      return event.input.path[0] === ANY;
    case "validate":
      return !is(event.result, "input");
    case "call":
      return nameOf(event.callee) !== "Array.isArray" && [event.receiver, ...event.args].some(holdsAll);
    case "write":
      return holdsAll(event.value);
    case "enumerate":
      return valuesOf(event).some(holdsAll);
    default:
      return false;
  }
}

/** Whether a function inside the handler names the key. It may be kept and called later, out of the trace's sight. */
function isNamedInClosure({ events }: Trace, key: string): boolean {
  const callees = new Set(events.flatMap((event) => stackOf(event).flatMap(({ frame }) => frame.callee ?? [])));
  for (const { callee } of eventsOf(events, "enter")) callees.add(callee);
  return [...callees].some(({ at }) => {
    if (!textOf(at).includes(key)) return false;
    let [closure, isNamed] = [undefined as typeof at.node | undefined, false];
    walk(at.node, (node) => {
      if (closure && contains(closure, node)) isNamed ||= keyName(node, false) === key;
      else if (node !== at.node && isFunction(node)) closure = node;
    });
    return isNamed;
  });
}

/** The top-level fields that a handler never reads, unless it could use one without naming it. */
export function unusedFields(schema: Schema, trace: Trace): string[] {
  const read = new Set(eventsOf(trace.events, "read").map(({ input }) => input.path[0]));
  const unread = keysOf(nodesAt(schema, [])).filter((key) => !read.has(key) && key !== "length");
  if (unread.length === 0 || trace.cutShort || holdsAll(trace.result) || trace.events.some(mayUseAnyField)) return [];
  return unread.filter((key) => !isNamedInClosure(trace, key));
}
