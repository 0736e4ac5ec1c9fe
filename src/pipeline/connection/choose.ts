import { stubBrokenBy } from "../../facts/stubs.js";
import { obstacleToGuard } from "../../fix/connection/obstacle.js";
import type { Server } from "../../model/server.js";
import type { EnforceMode } from "../../model/settings.js";
import type { Site } from "../../model/site.js";
import { ruleOf } from "../../rules/index.js";
import type { Project } from "../../syntax/project.js";
import type { Result } from "../results.js";
import { rewrittenCall } from "./raw-shapes.js";

/** Where a server's calls are checked, and why, as a clause that holds nothing from the user's files. */
export interface Choice {
  enforce: "source" | "connection";
  reason: string;
}

interface Choosing {
  mode: EnforceMode;
  /** Servers that an earlier try at the fix found to need the guard, by `keyOfServer`. */
  settled?: ReadonlyMap<string, Choice>;
  isWanted(result: Result): boolean;
}

export const serversOf = (sites: Site[]): Server[] => [...new Set(sites.flatMap(({ servers = [] }) => servers))];

/** What stays the same about a server while its file is edited. */
export function keyOfServer(server: Server, all: Server[]): string {
  const { file, node } = server.at;
  const earlier = all.filter(({ at }) => at.file === file && (at.node.start ?? 0) < (node.start ?? 0));
  return `${file.path}:${earlier.length}`;
}

/** About the guard's length in lines. Each edit changes at least one. */
const MOST_EDITS = 1000;

/** Tools that share an ID's schema are all served by the pattern that one of them puts there. */
const sharedIdOf = ({ finding: { rule, file, line, column } }: Result): string => [rule, file, line, column].join("\0");

/** Why edits to the source will not do for a site, going by its findings that a guard would close. */
function whyNotSource(project: Project, results: Result[]): string | undefined {
  const mended = new Set(results.filter(({ fix }) => fix && !fix.unsafe).map(sharedIdOf));
  const isMendedForAnother = (result: Result): boolean =>
    !!ruleOf(result.finding.rule).sharesFixes && mended.has(sharedIdOf(result));
  const left = results.filter((result) => (!result.fix || result.fix.unsafe) && !isMendedForAnother(result));
  const reason = left.map(({ finding }) => ruleOf(finding.rule).callsForGuard).find(Boolean);
  if (reason) return reason;
  if (left.length > 0) return "edits to the source cannot close every tool";
  const preference = results.find(({ guard }) => guard?.whyPreferred)?.guard?.whyPreferred;
  if (preference) return preference;
  if (results.some(({ finding, tool }) => tool?.schema?.isConverted && ruleOf(finding.rule).enforcesBy))
    return "generated Zod would be a copy of the Zod that the list is made from";
  if (results.filter(({ fix }) => fix?.edits?.length && !fix.isAtServer).length > MOST_EDITS)
    return "edits to the source would change more lines than the guard adds";
  const forms = results.flatMap((result) => rewrittenCall(result) ?? []);
  const stubbed = forms.map((form) => stubBrokenBy(project, form)).find(Boolean);
  return stubbed && `tests stub \`server.${stubbed}\`, and an edit to its calls would break them`;
}

/** Decides for each server whether it is guarded at its connection. A site's servers all are, if the site needs it. */
export function chooseEnforcement(
  project: Project,
  sites: Site[],
  results: Result[],
  { mode, settled, isWanted }: Choosing,
): Map<Server, Choice> {
  const all = serversOf(sites);
  const calling = new Map<Site, Result[]>(sites.map((site) => [site, []]));
  for (const result of results) {
    if (result.guard?.role === "replaces" && !result.guard.isOptional && isWanted(result))
      calling.get(result.site)?.push(result);
  }

  function reasonForGuard(site: Site, servers: Server[]): string | undefined {
    const earlier = servers.map((server) => settled?.get(keyOfServer(server, all))?.reason).find(Boolean);
    if (earlier) return earlier;
    const isThere = ({ guard }: Server): boolean => !!guard;
    if (mode === "source")
      return servers.every(({ guard }) => guard?.state === "refusing") ? "the guard is already there" : undefined;
    if (servers.some(isThere)) return "the guard is already there";
    // The missing file is most often the build of a sibling, whose own source is the place for the fix.
    if (mode === "auto" && servers.every(({ isOfMissingFile }) => isOfMissingFile)) return undefined;
    if (mode === "auto") return whyNotSource(project, calling.get(site) ?? []);
    return site.tools.length + site.limitations.length > 0 ? "that was asked for" : undefined;
  }

  const choices = new Map<Server, Choice>();
  const fallbacks = new Map<Server, string>();
  for (const site of sites) {
    const { servers = [] } = site;
    const reason = servers.length > 0 ? reasonForGuard(site, servers) : undefined;
    if (!reason) continue;
    const obstacle = servers.map((server) => obstacleToGuard(project, server)).find(Boolean);
    for (const server of servers) {
      if (obstacle && server.guard?.state !== "refusing") fallbacks.set(server, obstacle);
      else if (!choices.has(server)) choices.set(server, { enforce: "connection", reason });
    }
  }
  const usual = mode === "source" ? "that was asked for" : "no tool needs more than edits to the source";
  return new Map(
    all
      .filter((server) => choices.has(server) || !server.isOfMissingFile)
      .map((server) => [server, choices.get(server) ?? { enforce: "source", reason: fallbacks.get(server) ?? usual }]),
  );
}
