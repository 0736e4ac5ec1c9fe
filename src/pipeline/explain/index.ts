import type { TracedTool } from "../../facts/traced.js";
import { isClosedByGuard, unknownsOf, unreadFieldsOf } from "../../facts/unknowns.js";
import type { Trace } from "../../interpret/trace.js";
import type { Finding, ToolReport } from "../../model/audit.js";
import type { Explanation, Step } from "../../model/explanation.js";
import { isGuarded, isListedInFull } from "../../model/server.js";
import type { Site, Tool } from "../../model/site.js";
import { locate } from "../../syntax/parse.js";
import type { Analysis } from "../analyse.js";
import { leavesOpen } from "../status.js";
import { checkSteps } from "./checks.js";
import { connectionSteps } from "./connection.js";
import { schemaSteps } from "./schema.js";
import { distinct, step } from "./step.js";
import { lostSteps, useSteps } from "./uses.js";

const NOT_AS_ADVERTISED = "The arguments are checked, but not as the advertised schema says.";

function whyUnenforced({ validation }: Tool): string {
  if (validation.by === "nothing") return "Nothing holds the arguments to the schema before the handler uses them.";
  if (validation.by === "ignored-schema") return "The schema is given to a call that cannot use it.";
  if (validation.by === "unknown") return "Only its definition was found, so nothing shows what checks its calls.";
  return NOT_AS_ADVERTISED;
}

function whyOpen(tool: Tool, findings: Finding[]): string {
  const rules = [...new Set(findings.filter(leavesOpen).map(({ rule }) => rule))];
  if (rules.length > 0) return `some hardening is missing (${rules.join(", ")})`;
  return unreadFieldsOf(tool).length > 0
    ? "a part of the schema could not be read"
    : "the config turns some hardening off";
}

function reasonOf(tool: Tool, site: Site, { status, strict }: ToolReport, findings: Finding[]): string {
  const hasGuard = isGuarded(site) && isListedInFull(tool);
  if (status === "unenforced") return hasGuard ? NOT_AS_ADVERTISED : whyUnenforced(tool);
  if (status === "unresolved") {
    const cause = unknownsOf(tool).find((unknown) => !hasGuard || !isClosedByGuard(unknown));
    return `It cannot be shown that every call is checked. ${cause?.message ?? ""}`.trim();
  }
  if (!tool.schema && !hasGuard) return "It takes no arguments.";
  const checked = hasGuard
    ? "The guard at the connection holds every call to the listed schema"
    : "Every call is held to the advertised schema";
  return strict ? `${checked}, and the hardening holds too.` : `${checked}, but ${whyOpen(tool, findings)}.`;
}

function unknownSteps(tool: Tool, site: Site, trace: Trace | undefined): Step[] {
  const { at, schema, validation } = tool;
  const unknowns = [...unknownsOf(tool), ...unreadFieldsOf(tool), ...site.limitations].map((one) =>
    step(one.at, one.message),
  );
  const hasHandler = !!schema && validation.by !== "unknown" && tool.limitations.length === 0;
  const lost = trace ? lostSteps(trace) : hasHandler ? [step(at, "Its handler could not be followed.")] : [];
  return distinct([...unknowns, ...lost]);
}

/** Why each tool of this name has its status, as plain data. */
export function explainTools({ sites, traced, results, audit }: Analysis, name: string): Explanation[] {
  // The audit lists the sites' tools in order.
  const served = sites.flatMap((site) => site.tools.map((tool) => ({ site, tool })));
  return served.flatMap(({ site, tool }, index): Explanation[] => {
    if (tool.name !== name) return [];
    const tracedTool: TracedTool = traced.get(tool) ?? tool;
    const report = audit.tools[index] as ToolReport;
    const findings = results.filter((result) => result.tool === tool).map(({ finding }) => finding);
    return [
      {
        tool: report,
        site: locate(site.at),
        reason: reasonOf(tool, site, report, findings),
        schema: schemaSteps(tool),
        checks: [...connectionSteps(tool, site), ...checkSteps(tracedTool)],
        uses: tracedTool.trace ? useSteps(tracedTool.trace) : [],
        unknowns: unknownSteps(tool, site, tracedTool.trace),
        findings,
      },
    ];
  });
}
