import type { Issue } from "../model/issue.js";
import { isGuarded } from "../model/server.js";
import { isUnchecked, type Site, type UnlistedName } from "../model/site.js";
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

/** The connection guard goes by the list. A dispatcher does not, and may serve what the list leaves out. */
function pastGuard(site: Site): Issue[] {
  if (site.framework !== "mcp-dispatcher" || !isGuarded(site)) return [];
  const hidesUnchecked = site.hidesTools && site.tools.some(isUnchecked);
  if (site.limitations.length === 0 && !hidesUnchecked) return [];
  const cause =
    site.limitations.length > 0 ? "The list is made at run time" : "A condition keeps tools out of the list";
  const message = `${cause}, and the guard does not check a call whose name is not in it.`;
  return [{ at: site.at, message, advice: "See that this handler refuses such a name, and suppress this finding." }];
}

export const unlistedTool: Rule = {
  id: "unlisted-tool",
  severity: "low",
  why: "A tool that is served and not listed has no schema to be held to.",
  checkSite: ({ site }) => [...site.unlisted.map(issueOf), ...pastGuard(site)],
};
