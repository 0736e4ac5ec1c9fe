import { canCloseRoot } from "../../facts/hardening.js";
import { stubBrokenBy } from "../../facts/stubs.js";
import { zodMajorAt, zodMajorsOf } from "../../facts/zod/calls.js";
import { handOver } from "../../fix/connection/hand-over.js";
import { seesWholePackage } from "../../fix/connection/obstacle.js";
import type { StrictForm } from "../../model/register-call.js";
import type { Server } from "../../model/server.js";
import type { Site, Tool } from "../../model/site.js";
import { ruleOf } from "../../rules/index.js";
import type { Project } from "../../syntax/project.js";
import { isWantedIn, type Result, type Settings } from "../results.js";

/** More calls than this, each with a schema assigned to it, make a longer diff than the helper does. */
const MOST_ASSIGNMENTS = 2;

const isOpenShape = ({ site, tool, finding }: Result): boolean =>
  !!ruleOf(finding.rule).closesObjects && !finding.field && !!tool && !!site.rawShapes?.tools.includes(tool);

/** How a fix rewrites the call that registers a raw shape, if it does. */
export const rewrittenCall = ({ tool, fix, finding }: Result): StrictForm | undefined =>
  !finding.field && fix?.edits && !fix.isAtServer ? tool?.schema?.rawShape?.strictForm : undefined;

const isClosed = ({ schema }: Tool): boolean =>
  typeof schema?.json === "object" && schema.json.additionalProperties === false;

/** The helper makes its objects with the package's `zod`, and the SDK refuses a mix of versions. */
function usesPlainZod({ pkg }: Project, { schema }: Tool): boolean {
  const major = pkg.dependency("zod")?.declared ? zodMajorAt(pkg, "zod") : undefined;
  return major !== undefined && (!schema || zodMajorsOf(pkg, schema).every((one) => one === major));
}

/** The servers to hand to the helper. It closes every raw shape, so all of them must be known and fit to close. */
function serversToClose(project: Project, sites: Site[], { config, inline }: Settings): Server[] | undefined {
  if (inline || !config.advertise || config.clients.ignoreKeys.length > 0 || !seesWholePackage(project))
    return undefined;
  const shaped = sites.filter(({ rawShapes }) => rawShapes?.tools.length);
  const canClose = (tool: Tool): boolean =>
    tool.limitations.length === 0 && usesPlainZod(project, tool) && (canCloseRoot(tool, config) || isClosed(tool));
  const isFit = ({ rawShapes, servers = [] }: Site): boolean =>
    !!rawShapes?.suitsServer &&
    rawShapes.tools.every(canClose) &&
    servers.length > 0 &&
    servers.every(({ rawShapes: state, at }) => state && project.isSelected(at.file.path));
  const hasUnknown = sites.some(({ servers, limitations }) => servers?.length && limitations.length > 0);
  if (hasUnknown || !shaped.every(isFit)) return undefined;
  return [...new Set(shaped.flatMap(({ servers = [] }) => servers))].filter(({ rawShapes }) => rawShapes === "open");
}

/** Closes raw shapes where their server is made, if their calls cannot be rewritten, or only at length. */
export function closeAtServers(project: Project, sites: Site[], results: Result[], settings: Settings): Result[] {
  const open = results.filter(isOpenShape);
  const forms = open.map(rewrittenCall);
  const assignments = new Set(forms.filter((form) => form?.change.how !== "wrap"));
  const isBetter = forms.some((form) => !form || stubBrokenBy(project, form)) || assignments.size > MOST_ASSIGNMENTS;
  if (!isBetter || !open.every((result) => isWantedIn(project, settings, result))) return results;
  const editsAt = new Map(serversToClose(project, sites, settings)?.map((server) => [server, handOver(server)]));
  return results.map((result) => {
    // A server of another site may get the guard, and then has no need of the helper.
    const edits = isOpenShape(result) ? result.site.servers?.flatMap((one) => editsAt.get(one) ?? []) : undefined;
    if (!edits?.length) return result;
    const { advice: _advice, ...finding } = result.finding;
    const fix = { edits, review: result.fix?.review ?? result.guard?.review, isAtServer: true };
    return { ...result, finding: { ...finding, fixable: true }, fix };
  });
}

/** Where nothing takes its place, an edit that would break the tests' stub of `server.tool` becomes advice. */
export function keepStubbedCalls(project: Project, results: Result[]): Result[] {
  const advice =
    "Tests stub `server.tool`, and that call drops unknown keys. Guard the connection, or move the call and its stub to `registerTool`.";
  return results.map((result) => {
    const form = ruleOf(result.finding.rule).closesObjects ? rewrittenCall(result) : undefined;
    if (!form || stubBrokenBy(project, form) !== "tool") return result;
    return { ...result, fix: undefined, finding: { ...result.finding, fixable: false, advice } };
  });
}
