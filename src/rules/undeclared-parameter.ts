import { isDropped } from "../facts/dropped-keys.js";
import { leniencyOf } from "../facts/leniency.js";
import { nodesAt, type SchemaNode } from "../facts/schema-paths.js";
import { inputsOf, isSamePath, pathKey, showPath, type Use } from "../facts/usage.js";
import { readingOf } from "../facts/zod/ledger.js";
import type { Amendment } from "../model/amendment.js";
import type { Tool, ToolSchema } from "../model/site.js";
import type { ArgumentPath, JsonObject } from "../schema/types.js";
import { eventsOf, type Event } from "../interpret/events.js";
import { is, optionsOf, type Value } from "../interpret/values.js";
import { knownSchemaOf, withReason } from "./amendment.js";
import { isSkipped } from "./enforcement.js";
import type { Issue, Rule } from "./rule.js";

const SCALARS = new Set(["string", "number", "boolean"]);
const STRING_METHOD = /^(?:trim\w*|to(?:Lower|Upper)Case|split|(?:starts|ends)With|replace(?:All)?|substring|pad\w+)$/;

/** The argument that an event says something about, with the type that it suggests. */
function hintsIn(event: Event): [Value, Value][] {
  if (event.kind === "fallback") return [[event.first, typeof (event.second ?? undefined)]];
  if (event.kind === "call") return [[event.receiver, STRING_METHOD.test(event.method ?? "") ? "string" : "unknown"]];
  if (event.kind !== "compare") return [];
  return optionsOf(event.subject).map((one) =>
    is(one, "opaque") && one.origin.op === "operator" && one.origin.operator === "typeof"
      ? [one.origin.operands[0], event.other]
      : [one, typeof (event.other ?? undefined)],
  );
}

const hintsByTrace = new WeakMap<Event[], Map<string, Set<Value>>>();

function hintsByPath(events: Event[]): Map<string, Set<Value>> {
  let hints = hintsByTrace.get(events);
  if (hints) return hints;
  hintsByTrace.set(events, (hints = new Map()));
  for (const [subject, type] of events.flatMap(hintsIn)) {
    if (type === "undefined") continue;
    for (const { path } of inputsOf(subject))
      hints.set(pathKey(path), (hints.get(pathKey(path)) ?? new Set()).add(type));
  }
  return hints;
}

/** The scalar type that all of a handler's `typeof` tests, defaults and method calls agree on. */
function plainTypeOf(path: ArgumentPath, events: Event[]): string | undefined {
  const [type, ...others] = hintsByPath(events).get(pathKey(path)) ?? [];
  return others.length === 0 && typeof type === "string" && SCALARS.has(type) ? type : undefined;
}

/** One edit declares all of an object's keys, so that they need not wait for each other. */
function declaring(schema: ToolSchema, parents: SchemaNode[], siblings: Use[], events: Event[]): Amendment | undefined {
  const [parent] = parents;
  // In a bare map of properties, which has no literal of its own, a new key would be a required one.
  if (!parent || parents.length > 1 || !schema.literals?.(parent.pointer).length) return undefined;
  const properties: JsonObject = Object.fromEntries(
    siblings.flatMap(({ input: { path } }) => {
      const type = plainTypeOf(path, events);
      return type ? [[path.at(-1), { type }]] : [];
    }),
  );
  return parent.node.properties
    ? schema.amend([...parent.pointer, "properties"], properties)
    : schema.amend(parent.pointer, { properties });
}

/** A helper that several tools share may ask for a key that only some of them have, and that Zod drops from the rest. */
function isForOtherTool({ input, event }: Use, tool: Tool, schema: ToolSchema): boolean {
  const declaresAndReads = (other: Tool): boolean =>
    nodesAt(knownSchemaOf(other)?.json ?? true, input.path).length > 0 &&
    eventsOf(other.trace?.events ?? [], "read").some(({ at }) => at.node === event.at.node);
  return isDropped(tool, input) && (readingOf(schema.json)?.ledger.tools.some(declaresAndReads) ?? false);
}

export const undeclaredParameter: Rule = {
  id: "undeclared-parameter",
  severity: "low",
  why: "The handler acts on a field that the schema says nothing about.",
  fix: { does: "Declares the key, where its type is plain", safety: "unsafe" },
  checkTool(tool) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.trace || isSkipped(tool)) return [];
    const { events } = tool.trace;
    const undeclared = leniencyOf(schema.json, tool.trace).undeclared.filter(
      (use) => !isForOtherTool(use, tool, schema),
    );
    const parentOf = ({ input }: Use): ArgumentPath => input.path.slice(0, -1);
    return undeclared.flatMap((use): Issue[] => {
      const { path, parent } = use.input;
      const parents = nodesAt(schema.json, parentOf(use));
      const takesOtherKeys = parents.some(
        ({ node }) => node.additionalProperties || node.patternProperties || node.required?.includes(path.at(-1) ?? ""),
      );
      const isMethod = eventsOf(events, "call").some(
        ({ receiver, method }) => receiver === parent && method === path.at(-1),
      );
      if (takesOtherKeys || isMethod) return [];

      const field = showPath(path);
      const siblings = undeclared.filter((other) => isSamePath(parentOf(other), parentOf(use)));
      const { edits, reason } = (plainTypeOf(path, events) && declaring(schema, parents, siblings, events)) || {};
      const remedy = edits
        ? { fix: { edits, unsafe: true } }
        : { advice: withReason("Declare it with its type, or stop reading it.", reason) };
      const message = `The handler reads \`${field}\`, which the schema does not declare.`;
      return [{ at: use.event.at, field, message, ...remedy }];
    });
  },
};
