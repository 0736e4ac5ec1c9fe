import { unknownsOf, unreadFieldsOf } from "../facts/unknowns.js";
import type { Finding, ToolStatus } from "../model/audit.js";
import { isUnchecked, type Tool } from "../model/site.js";
import { ruleOf } from "../rules/index.js";
import type { Rule } from "../rules/rule.js";

export interface Verdict {
  status: ToolStatus;
  strict: boolean;
}

export const isHardening = ({ leavesTool }: Rule): boolean => leavesTool !== undefined && leavesTool !== "unenforced";

export function leavesOpen({ rule, severity }: Pick<Finding, "rule" | "severity">): boolean {
  const { leavesTool } = ruleOf(rule);
  return leavesTool === "not-strict" || (leavesTool === "not-strict-unless-low" && severity !== "low");
}

function statusOf(tool: Tool, findings: Pick<Finding, "rule">[]): ToolStatus {
  if (tool.limitations.some(({ effect }) => effect !== "part-open")) return "unresolved";
  const isWeak = findings.some(({ rule }) => ruleOf(rule).leavesTool === "unenforced");
  if (isUnchecked(tool) || tool.validation.by === "unknown" || isWeak) return "unenforced";
  return unknownsOf(tool).length > 0 ? "unresolved" : "enforced";
}

/** `findings` are all that the rules find in this tool, whatever the user has chosen to hear about. */
export function verdictOf(tool: Tool, findings: Pick<Finding, "rule" | "severity">[]): Verdict {
  const status = statusOf(tool, findings);
  return { status, strict: status === "enforced" && !findings.some(leavesOpen) && unreadFieldsOf(tool).length === 0 };
}
