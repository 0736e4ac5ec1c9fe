import { enforcing } from "./enforcement.js";
import type { Rule } from "./rule.js";

export const ignoredSchema: Rule = {
  id: "ignored-schema",
  severity: "critical",
  why: "This SDK call takes Zod, not JSON Schema, so the tool is broken.",
  fix: { does: "Registers the tool in a form that works", safety: "safe" },
  enforcesBy: "registration",
  checkTool(tool, context) {
    if (tool.validation.by !== "ignored-schema") return tool.misuse ? [{ ...tool.misuse, severity: "low" }] : [];
    if (tool.misuse) return [tool.misuse];
    const message = "The SDK cannot use this schema, so the handler never gets the tool's arguments.";
    const issue = { at: tool.validation.at, message };
    return [
      context.site.obstacle ? { ...issue, advice: context.site.obstacle } : { ...issue, ...enforcing(tool, context) },
    ];
  },
};
