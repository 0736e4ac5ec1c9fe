import { whyNotEnforce } from "../fix/enforce.js";
import type { Tool } from "../model/site.js";
import type { Issue, RuleContext } from "./rule.js";

export const isSkipped = (tool: Tool): boolean => tool.limitations.some(({ effect }) => effect === "skipped");

/** Whether calls reach the handler with no check of their shape. */
export const isUnchecked = ({ validation }: Tool): boolean =>
  validation.by === "nothing" || validation.by === "ignored-schema";

/** The fix that enforces a tool's schema or, where there can be none, the advice that says why. */
export function enforcing(tool: Tool, { site, project, config }: RuleContext): Pick<Issue, "fix" | "advice"> {
  const advice = whyNotEnforce(site, tool, project, config);
  return advice ? { advice } : { fix: { enforce: true } };
}
