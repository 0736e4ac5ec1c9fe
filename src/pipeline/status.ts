import { isClosedByGuard, unknownsOf, unreadFieldsOf } from "../facts/unknowns.js";
import type { Finding, ToolReport, ToolStatus } from "../model/audit.js";
import { isUnchecked, type Tool } from "../model/site.js";
import { ruleOf } from "../rules/index.js";
import type { Rule } from "../rules/rule.js";

export const isHardening = ({ leavesTool }: Rule): boolean => leavesTool !== undefined && leavesTool !== "unenforced";

export function leavesOpen({ rule, severity }: Pick<Finding, "rule" | "severity">): boolean {
  const { leavesTool } = ruleOf(rule);
  return leavesTool === "not-strict" || (leavesTool === "not-strict-unless-low" && severity !== "low");
}

const isWeak = ({ rule }: Pick<Finding, "rule">): boolean => ruleOf(rule).leavesTool === "unenforced";

function statusOf(tool: Tool, findings: Pick<Finding, "rule">[]): ToolStatus {
  if (tool.limitations.some(({ effect }) => effect !== "part-open")) return "unresolved";
  if (isUnchecked(tool) || tool.validation.by === "unknown" || findings.some(isWeak)) return "unenforced";
  return unknownsOf(tool).length > 0 ? "unresolved" : "enforced";
}

/**
 * `findings` are all that the rules find in this tool, whatever the user has chosen to hear about.
 * `guard` is set where its calls pass a guard at the connection, to the hardening that the guard leaves out.
 */
export function verdictOf(
  tool: Tool,
  findings: Pick<Finding, "rule" | "severity">[],
  guard?: { omitted: string[] },
): Pick<ToolReport, "status" | "strict"> {
  if (guard) {
    const isKnown = unknownsOf(tool).every(isClosedByGuard);
    const status = findings.some(isWeak) ? "unenforced" : isKnown ? "enforced" : "unresolved";
    return { status, strict: status === "enforced" && !findings.some(leavesOpen) && guard.omitted.length === 0 };
  }
  const status = statusOf(tool, findings);
  return { status, strict: status === "enforced" && !findings.some(leavesOpen) && unreadFieldsOf(tool).length === 0 };
}
