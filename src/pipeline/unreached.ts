import type { Server } from "../model/server.js";
import type { Site } from "../model/site.js";
import { ancestorsOf, functionAround, isMember, lastName, parentOf } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { referencesTo } from "../syntax/references.js";
import { isUnreached } from "../syntax/unreached.js";
import { cached } from "../workspace/cache.js";
import type { Result } from "./results.js";

const REGISTERS = /^(?:register(?:Tool|Resource|Prompt)|tool|resource|prompt)$/;

/** Whether a server is only ever given tools, and is neither connected nor handed on. */
function isIdle({ at }: Server): boolean {
  const [statement, , declarator] = ancestorsOf(at).slice(-3);
  if (declarator?.type !== "VariableDeclarator" || declarator.id.type !== "Identifier") return false;
  const registers = ({ node }: At): boolean => isMember(node) && REGISTERS.test(lastName(node) ?? "");
  const uses = referencesTo({ ...at, node: declarator.id }, declarator.id.name);
  return statement?.type !== "ExportNamedDeclaration" && uses.map(parentOf).every(registers);
}

/** Lowers the findings of tools that a package has left behind. Where all are like that, something else loads them. */
export function lowerUnreached(project: Project, results: Result[], sites: Site[]): void {
  const serving = sites.filter(({ tools }) => tools.some(({ validation }) => validation.by !== "unknown"));
  if (serving.length < 2) return;
  const verdicts = new Map<string, boolean>();
  const isLeftBehind = ({ at, servers = [] }: Site): boolean =>
    (servers.length > 0 && servers.every(isIdle)) ||
    (!!functionAround(at) && cached(verdicts, at.file.path, () => isUnreached(project, at.file.path)));
  const leftBehind = new Set(serving.filter(isLeftBehind));
  if (leftBehind.size === serving.length) return;
  const live = serving.filter((site) => !leftBehind.has(site));
  const served = new Set(live.flatMap(({ tools }) => tools.map(({ at }) => at.node)));
  for (const { tool, site, finding } of results) {
    if (!tool || !leftBehind.has(site) || served.has(tool.at.node) || finding.severity === "low") continue;
    finding.severity = "low";
    finding.message += " Nothing in the package is seen to serve this tool.";
  }
}
