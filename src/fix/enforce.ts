import type { Enforcement, GuardedTool, GuardSlot } from "../model/enforcement.js";
import type { Config } from "../model/settings.js";
import { isSkipped, type Site, type Tool } from "../model/site.js";
import { zodNodeAt, type ToolSchema } from "../model/tool-schema.js";
import { lastName } from "../syntax/ast.js";
import { textOf } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import { zodObstacleOf } from "../workspace/zod.js";
import { isUnparsedZod } from "../frameworks/advertised-zod/index.js";
import { hasAsyncCheck } from "../frameworks/advertised-zod/obstacles.js";
import { enforceOwnZod, whyNotOwnZod } from "./guard/own-zod.js";
import type { FixSession } from "./session.js";
import { replace } from "./text/edits.js";

/** Generated Zod could differ from the Zod that is advertised, so that one has to do the work. */
function parseAdvice(schema: ToolSchema): string {
  const at = zodNodeAt(schema, [])?.at;
  const name = at && lastName(at.node) ? textOf(at) : "schema";
  const source = name === "schema" ? ", with the Zod schema that it advertises," : ",";
  const [start, parse] = hasAsyncCheck({ schema })
    ? ["Make its handler `async`, start it", `await ${name}.parseAsync`]
    : ["Start its handler", `${name}.parse`];
  return `${start} with \`const input = ${parse}(args)\`${source} and read only \`input\` from there on. \`toolstrict fix\` then tightens that schema.`;
}

/** Why `enforce` cannot hold a tool's calls to its schema, with what to do instead. */
export function whyNotEnforce({ enforcement }: Site, tool: Tool, project: Project, config: Config): string | undefined {
  if (!tool.schema || isSkipped(tool)) return "Resolve the tool first, or validate in its handler.";
  if (isUnparsedZod(tool)) {
    if (!enforcement.whyNotOwnZod) return parseAdvice(tool.schema);
    const reason = whyNotOwnZod(enforcement, tool, config);
    return reason && `${reason} ${parseAdvice(tool.schema)}`;
  }
  if (enforcement.kind === "guard" && enforcement.unplaced?.tools.includes(tool)) return enforcement.unplaced.why;
  if (enforcement.kind !== "none") return zodObstacleOf(project.pkg);
  return enforcement.why ?? zodObstacleOf(project.pkg) ?? "Validate in the handler.";
}

/** Asks for the generated table. The guards themselves are written with it, once every site has asked. */
function requestTables(
  site: Site,
  { slots, existing = [] }: Extract<Enforcement, { kind: "guard" }>,
  wanted: Set<Tool>,
  session: FixSession,
): void {
  const among = (tools: GuardedTool[]): GuardedTool[] => tools.filter(({ tool }) => wanted.has(tool));
  for (const { at, tools } of existing) {
    if (among(tools).length > 0) session.guardRequests.push({ site, at, tools: among(tools) });
  }
  // Two loops can share a helper, which then needs one guard. The next pass adds the second loop's tools to it.
  const isTaken = ({ before }: GuardSlot): boolean => session.guardRequests.some(({ at }) => at.node === before.node);
  for (const slot of slots.filter(({ checker }) => checker.kind === "table")) {
    const tools = among(slot.tools);
    if (tools.length === 0 || isTaken(slot)) continue;
    session.guardRequests.push({ site, at: slot.before, tools, slot });
    for (const { tool, review } of tools) if (review) session.note(tool, review);
  }
}

/** Plans the edits that enforce these tools' schemas. The writers are slow to load, and `check` has no use for them. */
export async function enforce(site: Site, tools: Tool[], session: FixSession): Promise<void> {
  const { enforcement } = site;
  switch (enforcement.kind) {
    case "guard": {
      const ofTable = new Set(tools.filter((tool) => !isUnparsedZod(tool)));
      // Both checks would go in at one place, so the tools that have Zod wait for the pass after the table's.
      if (ofTable.size > 0) return requestTables(site, enforcement, ofTable, session);
      return enforceOwnZod(enforcement, tools, session);
    }
    case "register": {
      const { convertCalls } = await import("./register/convert.js");
      const wanted = new Set(tools);
      const due = enforcement.conversions.filter((conversion) => conversion.tools.some((tool) => wanted.has(tool)));
      return convertCalls(due, session);
    }
    case "rename-key": {
      const { property, to } = enforcement;
      const key = { ...property, node: property.node.key };
      session.edit([replace(key, property.node.shorthand ? `${to}: ${textOf(key)}` : to)]);
      return;
    }
    case "none":
      return;
  }
}
