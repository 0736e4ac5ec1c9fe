import { emptySite, lostTrail, skipped, skippedSite, type Site, type Tool } from "../model/site.js";
import { startOf } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { matchesOwn, ownNodesOf } from "../syntax/vendored.js";
import { SERVES_BY_HAND } from "./mcp-by-hand.js";
import { definitionsIn } from "./written-names.js";

/** A server may list its tools in the protocol's way, and take their calls in its own. */
const SPEAKS = new RegExp(`${SERVES_BY_HAND.source}|(?:case|==) ?["']tools/list["']`);

/** The tools of a server that no framework knows, which must not go unmentioned. */
export function strayDefinitions(project: Project, candidates: string[], known: Site[]): Site[] {
  if (!candidates.some((path) => SPEAKS.test(project.text(path)))) return [];

  const claimed = new Set(known.flatMap(({ tools }) => tools.map(({ name }) => name)));
  const hasSites = known.some(({ framework }) => framework.startsWith("mcp"));
  // Beside a server that was found, an unclaimed definition is more often dead code than a second server.
  const paths = (
    hasSites ? candidates.filter((path) => SERVES_BY_HAND.test(project.text(path))) : project.pkg.files
  ).filter((path) => matchesOwn(project.text(path), /inputSchema/) && !known.some(({ at }) => at.file.path === path));
  const tools = paths
    .flatMap((path) => project.load(path) ?? [])
    .flatMap((file) => definitionsIn(file))
    .filter(({ name }) => !claimed.has(name))
    .map(({ name, at }): Tool => ({
      name,
      at,
      schema: undefined,
      validation: { by: "unknown" },
      limitations: [lostTrail(at)],
    }));
  const [first] = tools;
  if (first) return [{ ...emptySite("mcp-by-hand", first.at), tools }];
  // A proxy or a logger compares methods too, but only a server gives its name or makes a list of tools.
  const isServer = (path: string): boolean =>
    [SPEAKS, /\bserverInfo\b|\binputSchema:|\btools: \[\s*(?:\/\/.*\s*)?\{/].every((sign) =>
      matchesOwn(project.text(path), sign),
    ) && !project.text(path).includes("setRequestHandler");
  const path = hasSites ? undefined : candidates.find(isServer);
  const file = path && project.load(path);
  if (!file) return [];
  const start = file.text.search(SPEAKS);
  const node =
    ownNodesOf(file).find((one) => one.type === "StringLiteral" && startOf(one) >= start) ?? file.ast.program;
  const message = "An MCP server is written by hand here, and no tool was traced to it.";
  const advice = "See that it validates each call, and suppress this finding.";
  return [skippedSite(skipped({ file, node }, message, advice))];
}
