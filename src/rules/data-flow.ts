import { showPath } from "../facts/usage.js";
import type { Tool } from "../model/site.js";
import type { ArgumentPath } from "../schema/types.js";
import { enforcing, isSkipped } from "./enforcement.js";
import type { Issue, RuleContext } from "./rule.js";

/** The remedy for a fault of an unchecked tool that enforcing its schema closes. */
export function closedByEnforcing(tool: Tool, context: RuleContext): Pick<Issue, "fix" | "advice" | "coveredBy"> {
  const rule = tool.validation.by === "ignored-schema" ? "ignored-schema" : "unvalidated-input";
  return { ...enforcing(tool, context), ...(!isSkipped(tool) && { coveredBy: rule }) };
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
