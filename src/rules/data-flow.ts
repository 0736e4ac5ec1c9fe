import { enforcedSchemaOf } from "../analysis/hardening.js";
import { nodesAt } from "../analysis/schema-paths.js";
import { showPath } from "../analysis/usage.js";
import type { Tool } from "../model/site.js";
import { ANY, type ArgumentPath } from "../schema/types.js";
import type { Input } from "../source/values.js";
import { enforcing, isLeftAlone } from "./enforcement.js";
import type { Issue, RuleContext } from "./rule.js";

/** The remedy for a fault of an unchecked tool that enforcing its schema closes. */
export function closedByEnforcing(tool: Tool, context: RuleContext): Pick<Issue, "fix" | "advice" | "coveredBy"> {
  const rule = tool.validation.by === "ignored-schema" ? "ignored-schema" : "unvalidated-input";
  return { ...enforcing(tool, context), ...(!isLeftAlone(tool) && { coveredBy: rule }) };
}

/** Whether Zod has dropped or refused the key, so that a helper shared with other tools never sees it from this one. */
export function isDropped(tool: Tool, { path, validated }: Input): boolean {
  const { validation } = tool;
  const schema = enforcedSchemaOf(tool);
  if (validation.by !== "library" || schema?.language !== "zod" || schema.gaps.length > 0) return false;
  if (!validated && validation.library !== "the SDK") return false;
  const parents = nodesAt(schema.json, path.slice(0, -1));
  return (
    path.at(-1) !== ANY &&
    nodesAt(schema.json, path).length === 0 &&
    parents.length > 0 &&
    parents.every(({ node }) => node.properties && !node.additionalProperties)
  );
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
