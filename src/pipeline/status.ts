import { unknownsOf, unreadFieldsOf } from "../facts/unknowns.js";
import type { Finding, ToolStatus } from "../model/audit.js";
import type { Tool } from "../model/site.js";
import type { RuleId } from "../rules/catalogue.js";
import { isUnchecked } from "../rules/enforcement.js";

export interface Verdict {
  status: ToolStatus;
  strict: boolean;
}

/** What is left to find in a tool that is validated and not strict. */
export const HARDENING_RULES: readonly RuleId[] = [
  "open-object",
  "loose-id",
  "unchecked-path",
  "permissive-union",
  "unchecked-discriminant",
];

/** A rule lowers a finding where the handler or the schema already refuses the input. An open object stays open. */
export const leavesOpen = ({ rule, severity }: Pick<Finding, "rule" | "severity">): boolean =>
  HARDENING_RULES.includes(rule) && (severity !== "low" || rule === "open-object");

function statusOf(tool: Tool, findings: Pick<Finding, "rule">[]): ToolStatus {
  if (tool.limitations.some(({ effect }) => effect !== "part-open")) return "unresolved";
  const isWeak = findings.some(({ rule }) => rule === "schema-drift");
  if (isUnchecked(tool) || tool.validation.by === "unknown" || isWeak) return "unenforced";
  return unknownsOf(tool).length > 0 ? "unresolved" : "enforced";
}

/** `findings` are all that the rules find in this tool, whatever the user has chosen to hear about. */
export function verdictOf(tool: Tool, findings: Pick<Finding, "rule" | "severity">[]): Verdict {
  const status = statusOf(tool, findings);
  return { status, strict: status === "enforced" && !findings.some(leavesOpen) && unreadFieldsOf(tool).length === 0 };
}
