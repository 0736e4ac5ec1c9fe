import { enforcedSchemaOf } from "../analysis/hardening.js";
import { nodesAt, typesOf } from "../analysis/schema-paths.js";
import { nameOf } from "../analysis/steps.js";
import { inputsOf, isSamePath, showPath } from "../analysis/usage.js";
import type { Tool } from "../model/site.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { eventsOf } from "../source/events.js";
import type { Trace } from "../source/trace.js";
import type { Input } from "../source/values.js";
import { enforcing, isLeftAlone } from "./enforcement.js";
import type { Issue, RuleContext } from "./rule.js";

/** The remedy for a fault of an unchecked tool that enforcing its schema closes. */
export function closedByEnforcing(tool: Tool, context: RuleContext): Pick<Issue, "fix" | "advice" | "coveredBy"> {
  const rule = tool.validation.by === "ignored-schema" ? "ignored-schema" : "unvalidated-input";
  return { ...enforcing(tool, context), ...(!isLeftAlone(tool) && { coveredBy: rule }) };
}

/** Whether the schema sees only a string, of which the handler makes an object. */
export const isParsedFromText = (schema: Schema, { events }: Trace, path: ArgumentPath): boolean =>
  eventsOf(events, "call")
    .flatMap(({ callee, args }) => (nameOf(callee) === "JSON.parse" ? inputsOf(args[0]) : []))
    .some(
      (text) =>
        isSamePath(text.path, path.slice(0, text.path.length)) &&
        typesOf(nodesAt(schema, text.path)).includes("string"),
    );

/** Whether the value at `parent` cannot have `key`: it is a string, or an object that keeps only its declared keys. */
function lacks(schema: Schema, parent: ArgumentPath, key: string): boolean {
  const nodes = nodesAt(schema, parent);
  if (nodes.length === 0 || nodesAt(schema, [...parent, key]).length > 0) return false;
  return nodes.every(({ node }) =>
    node.type === "string" ? key === ANY : key !== ANY && node.properties && !node.additionalProperties,
  );
}

/** Whether Zod has dropped or refused the key, so that a helper shared with other tools never sees it from this one. */
export function isDropped(tool: Tool, { path, validated }: Input): boolean {
  const { validation, trace } = tool;
  const schema = enforcedSchemaOf(tool);
  if (validation.by !== "library" || schema?.language !== "zod" || schema.gaps.length > 0 || !trace) return false;
  if ((!validated && validation.library !== "the SDK") || isParsedFromText(schema.json, trace, path)) return false;
  return path.some((key, depth) => lacks(schema.json, path.slice(0, depth), key));
}

export const fieldOf = (path: ArgumentPath): Pick<Issue, "field"> => (path.length > 0 ? { field: showPath(path) } : {});

/** An argument as the subject of a sentence. */
export const subjectOf = (path: ArgumentPath): string =>
  path.length > 0 ? `\`${showPath(path)}\`` : "The argument object";

/** The first item for each key, as a helper that is called twice gives the same event twice. */
export function firstOfEach<T>(items: T[], keyOf: (item: T) => unknown): T[] {
  const first = new Map<unknown, T>();
  for (const item of items) if (!first.has(keyOf(item))) first.set(keyOf(item), item);
  return [...first.values()];
}
