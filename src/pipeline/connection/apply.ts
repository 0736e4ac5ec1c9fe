import { namesOf } from "../../facts/guard-options.js";
import type { Finding, ServerReport } from "../../model/audit.js";
import { isGuarded, type Server } from "../../model/server.js";
import type { Site, Tool } from "../../model/site.js";
import type { ToolOptions } from "../../runtime/options.js";
import { showPath } from "../../schema/paths.js";
import { matchesWildcard } from "../../schema/policy/selectors.js";
import { locate } from "../../syntax/parse.js";
import type { Result } from "../results.js";
import type { Choice } from "./choose.js";

/** The entries for a tool in the options of each of a site's guards. */
function entriesFor({ servers = [] }: Site, tool: Tool): ToolOptions[][] {
  const names = namesOf(tool);
  return servers.map(({ guard }) =>
    (guard?.options.tools ?? []).filter((entry) => names.some((name) => matchesWildcard(entry.name, name))),
  );
}

/** The hardening that a site's guards were written without, for one tool. */
export function omittedFor(site: Site, tool: Tool): string[] {
  // An entry with a wildcard can open more tools than the one that it was written for.
  const omittedBy = ({ name, open, without = [] }: ToolOptions): readonly string[] =>
    open && name.includes("*") ? [...without, "open-object"] : without;
  return entriesFor(site, tool).flatMap((entries) => entries.flatMap(omittedBy));
}

function isClosed({ site, tool, guard }: Result): boolean {
  if (!guard || !isGuarded(site)) return false;
  if (!tool) return true;
  const { needs, filePath } = guard;
  const hasPath = (entries: ToolOptions[]): boolean =>
    entries.some(({ filePaths = [] }) => filePaths.some((path) => showPath(path) === showPath(filePath ?? [])));
  return !omittedFor(site, tool).includes(needs ?? "") && (!filePath || entriesFor(site, tool).every(hasPath));
}

/** The results as they stand where guards are there or are to come: closed, or left for the guard to close. */
export function applyChoices(results: Result[], choices: Map<Server, Choice>): Result[] {
  const isChosen = ({ servers = [] }: Site): boolean =>
    servers.length > 0 && servers.every((server) => choices.get(server)?.enforce === "connection");
  return results.flatMap((result): Result | [] => {
    const { site, finding, fix, guard, laterFix } = result;
    if (!guard) return result;
    const { advice: _advice, unsafeFix: _unsafeFix, coveredBy: _coveredBy, ...bare } = finding;
    if (isClosed(result)) {
      if (!guard.leaves) return [];
      const { fix: _fix, ...said } = guard.leaves;
      const rest: Finding = { ...bare, ...said, fixable: false, ...(laterFix && { unsafeFix: true }) };
      return { ...result, finding: rest, fix: laterFix, guard: undefined };
    }
    // A fix that is nothing but edits, such as a pattern for a path, is made in the source either way.
    const keepsEdits = guard.role === "joins" && !!fix?.edits && !fix.unsafe;
    if (!isChosen(site) || (keepsEdits && !fix.enforce)) return result;
    const review = fix?.review ?? guard.review;
    const planned = { ...(keepsEdits && { edits: fix.edits, frees: fix.frees }), review, connect: true };
    const { coveredBy } = finding;
    return { ...result, finding: { ...bare, ...(coveredBy && { coveredBy }), fixable: true }, fix: planned };
  });
}

const isSearch = ({ limitations }: Site): boolean => limitations.some(({ isOfSearch }) => isOfSearch);

/** Where all that was found is behind a guard, so is any MCP tool that the search missed. */
export function lowerPartialSearch(results: Result[], sites: Site[]): Result[] {
  const found = sites.filter((site) => !isSearch(site));
  if (found.length === 0 || !found.every(isGuarded)) return results;
  const advice =
    "The guard checks every tool that the servers list. See that the package has no tools of another kind.";
  return results.map((result) =>
    isSearch(result.site) ? { ...result, finding: { ...result.finding, severity: "low", advice } } : result,
  );
}

export function reportServers(sites: Site[], choices: Map<Server, Choice>): ServerReport[] {
  return [...choices].map(([server, choice]) => ({
    ...locate(server.at),
    ...choice,
    guard: server.guard ? (server.guard.problem ? "broken" : (server.guard.state as "refusing" | "observing")) : "none",
    hasUnreadTools: sites.some(({ servers, limitations }) => limitations.length > 0 && !!servers?.includes(server)),
  }));
}
