import type { RuleId } from "../model/rule-ids.js";
import type { Rule } from "./rule.js";

/** It has no check of tools: a comment is judged once all other rules have run. */
export const unusedSuppression: Rule = {
  id: "unused-suppression",
  severity: "low",
  why: "A suppression that matches nothing will hide the next real finding.",
};

/** The issue with a comment that suppresses a rule to no effect. */
export const idleCommentIssue = (rule: RuleId, isForFile: boolean): { message: string; advice: string } => ({
  message: `This comment suppresses \`${rule}\`, which finds nothing ${isForFile ? "in this file" : "here"}.`,
  advice: "Remove it, or move it to the line that the finding points at.",
});
