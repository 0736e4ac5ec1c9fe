import type { Site } from "../model/site.js";
import type { Project } from "../syntax/project.js";
import { isUnreached } from "../syntax/unreached.js";
import type { Result } from "./results.js";

/** Lowers the findings of tools that a package has left behind. Where all are like that, something else loads them. */
export function lowerUnreached(project: Project, results: Result[], sites: Site[]): void {
  const serving = sites.filter(({ tools }) => tools.length > 0);
  const live = serving.length > 1 ? serving.filter(({ at }) => !isUnreached(project, at)) : serving;
  const served = new Set(live.flatMap(({ tools }) => tools.map(({ at }) => at.node)));
  for (const { tool, site, finding } of live.length > 0 ? results : []) {
    if (!tool || live.includes(site) || served.has(tool.at.node) || finding.severity === "low") continue;
    finding.severity = "low";
    finding.message += " Nothing in the package is seen to load the code that serves this tool.";
  }
}
