import type { Tool } from "../model/site.js";
import { zodTargetOf } from "../workspace/zod.js";
import type { Issue, RuleContext } from "./rule.js";

export const isLeftAlone = (tool: Tool): boolean => tool.gaps.some(({ effect }) => effect === "left-alone");

/** Whether calls reach the handler with no check of their shape. */
export const isUnchecked = ({ validation }: Tool): boolean =>
  validation.by === "nothing" || validation.by === "ignored-schema";

/** The fix that enforces a tool's schema or, where there can be none, the advice that says why. */
export function enforcing(tool: Tool, { site, project }: RuleContext): Pick<Issue, "fix" | "advice"> {
  if (!tool.schema || isLeftAlone(tool)) return { advice: "Resolve the tool first, or validate in its handler." };
  const obstacle = site.obstacle ?? zodTargetOf(project.pkg).obstacle;
  return obstacle || !site.protect ? { advice: obstacle ?? "Validate in the handler." } : { fix: { enforce: true } };
}
