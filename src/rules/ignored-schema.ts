import { ENFORCE } from "./remedies.js";
import type { Rule } from "./rule.js";

export const ignoredSchema: Rule = {
  id: "ignored-schema",
  severity: "critical",
  why: "This SDK call takes Zod, not JSON Schema, so the tool is broken.",
  fix: { does: "Registers the tool in a form that works", safety: "safe" },
  enforcesBy: "registration",
  checkTool(tool, { site: { enforcement } }) {
    if (tool.validation.by !== "ignored-schema") return tool.misuse ? [{ ...tool.misuse, severity: "low" }] : [];
    if (tool.misuse) return [tool.misuse];
    const message = "The SDK cannot use this schema, so the handler never gets the tool's arguments.";
    const advice = enforcement.kind === "none" && enforcement.why;
    return [{ at: tool.validation.at, message, ...(advice ? { advice } : { fix: ENFORCE }) }];
  },
};
