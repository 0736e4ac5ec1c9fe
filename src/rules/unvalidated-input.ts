import { enforcing, isLeftAlone } from "./enforcement.js";
import type { Rule } from "./rule.js";

export const unvalidatedInput: Rule = {
  id: "unvalidated-input",
  checkTool(tool, context) {
    if (tool.validation.by !== "nothing" || !tool.trace || isLeftAlone(tool)) return [];
    const check = tool.trace.events.find((event) => event.kind === "validate" && event.input.path.length === 0);
    const message = check
      ? "The arguments are used before they are validated, or the validator's answer is ignored."
      : "The arguments reach the handler without being checked against the schema.";
    return [{ at: tool.at, message, ...enforcing(tool, context) }];
  },
};
