import { hardeningOf } from "../facts/hardening.js";
import { keysOf, nodesAt } from "../facts/schema-paths.js";
import { valuesOf } from "../facts/usage.js";
import { ANY } from "../schema/types.js";
import { contains, isFunction, keyName } from "../syntax/ast.js";
import { eventsOf, stackOf, type Event } from "../interpret/events.js";
import { textOf } from "../syntax/parse.js";
import { sourcesOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, type Value } from "../interpret/values.js";
import { walk } from "../syntax/walk.js";
import type { Rule } from "./rule.js";

const SAID_UNUSED = /\b(?:dummy|unused|not used|ignored)\b/i;

const holdsAll = (value: Value): boolean =>
  sourcesOf(value).some((source) => is(source, "input") && source.path.length === 0);

/** Whether any field could be used here without a read of its name. */
function losesSight(event: Event): boolean {
  if (event.logging) return false;
  switch (event.kind) {
    case "read":
      return event.input.path[0] === ANY;
    case "validate":
      return !is(event.result, "input");
    case "call":
      return (
        !(is(event.callee, "opaque") && event.callee.name === "Array.isArray") &&
        [event.receiver, ...event.args].some(holdsAll)
      );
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

export const unusedParameter: Rule = {
  id: "unused-parameter",
  severity: "low",
  why: "Callers are offered a field that has no effect.",
  checkTool(tool, { config }) {
    const { schema, trace, limitations, validation } = tool;
    if (!schema || !trace || trace.cutShort || limitations.length > 0) return [];
    const read = new Set(eventsOf(trace.events, "read").map(({ input }) => input.path[0]));
    // A field that must have one value, such as `confirm: true`, does its work in the schema.
    const isMeant = (key: string): boolean =>
      nodesAt(schema.json, [key]).some(
        ({ node }) => node.const !== undefined || node.enum?.length === 1 || SAID_UNUSED.test(node.description ?? ""),
      );
    const unread = keysOf(nodesAt(schema.json, [])).filter(
      (key) => !read.has(key) && key !== "length" && !isMeant(key),
    );
    if (unread.length === 0 || holdsAll(trace.result) || trace.events.some(losesSight)) return [];

    const { aliases = [], undeclared = [] } = hardeningOf(tool, config)?.leniency ?? {};
    // A validator can rename what it is given.
    if (validation.by === "library" && (!validation.schema || undeclared.length > 0)) return [];
    return unread
      .filter((key) => !aliases.some(({ path }) => path[0] === key) && !isNamedInClosure(trace, key))
      .map((key) => ({
        at: schema.locate(["properties", key]),
        field: key,
        message: `\`${key}\` is declared, and the handler never reads it.`,
        advice: "Use it, or remove it from the schema.",
      }));
  },
};
