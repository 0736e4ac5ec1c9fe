import type { OPTIONAL_HARDENING } from "../facts/hardening.js";
import type { Tool } from "../model/site.js";
import { enforcing, isSkipped } from "./enforcement.js";
import type { Issue, RuleContext } from "./rule.js";

export type Remedy = Pick<Issue, "fix" | "advice" | "coveredBy">;

/**
 * How a tool comes by one kind of hardening: from a guard, or by an edit to its own schema ("amend").
 * Undefined where it has it already, or where nothing is known of what holds its calls.
 */
export function hardeningRemedy(
  rule: (typeof OPTIONAL_HARDENING)[number],
  tool: Tool,
  context: RuleContext,
): Remedy | "amend" | undefined {
  const { validation } = tool;
  switch (validation.by) {
    case "library":
    case "unknown":
      return "amend";
    case "ignored-schema":
      return { coveredBy: "ignored-schema", ...enforcing(tool, context) };
    case "nothing":
      if (isSkipped(tool)) return undefined;
      return tool.trace ? { coveredBy: "unvalidated-input", ...enforcing(tool, context) } : enforcing(tool, context);
    case "guard":
      if (!validation.without.includes(rule)) return undefined;
      return validation.isEdited()
        ? { advice: "The generated Zod was edited, so it is not overwritten. Tighten it by hand." }
        : enforcing(tool, context);
  }
}
