import type { Issue } from "../model/issue.js";
import type { UnlistedName } from "../model/site.js";
import type { Rule } from "./rule.js";

function issueOf({ name, at, usesArguments }: UnlistedName): Issue {
  const place: Omit<Issue, "message"> = { at, tool: name, ...(usesArguments && { severity: "medium" }) };
  if (name === undefined) {
    const message = "A name that is not listed reaches this code, with arguments that no schema checks.";
    return { ...place, message, advice: "Compare the name with each tool's, and refuse any other." };
  }
  const message = "The dispatcher serves this name, and the tool list lacks it.";
  return { ...place, message, advice: "List the tool with a schema, or remove its branch." };
}

export const unlistedTool: Rule = {
  id: "unlisted-tool",
  severity: "low",
  why: "A tool that is served and not listed has no schema to be held to.",
  checkSite: ({ site }) => site.unlisted.map(issueOf),
};
