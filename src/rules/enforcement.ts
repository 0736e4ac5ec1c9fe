import { pathKey } from "../facts/usage.js";
import { readingOf } from "../facts/zod/ledger.js";
import type { Tool, ToolSchema } from "../model/site.js";
import { lastName } from "../syntax/ast.js";
import { textOf } from "../syntax/parse.js";
import { zodObstacleOf } from "../workspace/zod.js";
import type { Issue, RuleContext } from "./rule.js";

export const isSkipped = (tool: Tool): boolean => tool.limitations.some(({ effect }) => effect === "skipped");

/** Whether calls reach the handler with no check of their shape. */
export const isUnchecked = ({ validation }: Tool): boolean =>
  validation.by === "nothing" || validation.by === "ignored-schema";

/** Generated Zod could differ from the Zod that is advertised, so that one has to do the work. */
function parseAdvice({ json }: ToolSchema): string {
  const at = readingOf(json)?.nodes.get(pathKey([]))?.slot.at;
  const name = at && lastName(at.node) ? textOf(at) : "schema";
  const source = name === "schema" ? ", with the Zod schema that it advertises," : ",";
  return `Start its handler with \`const input = ${name}.parse(args)\`${source} and read only \`input\` from there on. \`toolstrict fix\` then tightens that schema.`;
}

/** The fix that enforces a tool's schema or, where there can be none, the advice that says why. */
export function enforcing(tool: Tool, { site, project, config }: RuleContext): Pick<Issue, "fix" | "advice"> {
  if (!tool.schema || isSkipped(tool)) return { advice: "Resolve the tool first, or validate in its handler." };
  if (tool.schema.language === "zod" && tool.validation.by === "nothing") {
    if (!site.obstacleToOwnZod) return { advice: parseAdvice(tool.schema) };
    const reason = site.obstacleToOwnZod(tool, config);
    return reason ? { advice: `${reason} ${parseAdvice(tool.schema)}` } : { fix: { enforce: true } };
  }
  const obstacle = site.obstacle ?? zodObstacleOf(project.pkg);
  return obstacle || !site.protect ? { advice: obstacle ?? "Validate in the handler." } : { fix: { enforce: true } };
}
