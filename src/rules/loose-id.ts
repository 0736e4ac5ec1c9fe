import { isFormTested } from "../facts/hand-checks.js";
import { hardeningOf } from "../facts/hardening.js";
import { nodesAt } from "../facts/schema-paths.js";
import { isSamePath, showPath } from "../facts/usage.js";
import type { Amendment } from "../model/amendment.js";
import type { ToolSchema } from "../model/site.js";
import { standardPattern } from "../schema/harden/standard-pattern.js";
import { ANY, type Hardened, type JsonObject } from "../schema/types.js";
import type { Project } from "../syntax/project.js";
import { amendment, byHand, knownSchemaOf } from "./amendment.js";
import { hardeningRemedy, type Remedy } from "./hardening-remedy.js";
import type { Rule } from "./rule.js";

type LooseId = Hardened["ids"][number];

function constraining(
  { pointer, path, pattern }: LooseId,
  schema: ToolSchema,
  hardened: Hardened,
  project: Project,
): Remedy {
  const declared = nodesAt(schema.json, path).find((one) => isSamePath(one.pointer, pointer))?.node;
  const limited = nodesAt(hardened.schema, path).find(({ node }) => node["x-patterns"]?.at(-1)?.name === pattern.name);
  const maxLength = declared?.maxLength === undefined ? limited?.node.maxLength : undefined;
  const portable = standardPattern(pattern);
  const form: JsonObject =
    schema.language === "zod" ? { "x-patterns": [{ ...portable }] } : { pattern: portable.source };
  // A bare string that is reached by reference can stand for other arguments too, which need not be IDs.
  const isShared = !pointer.includes(path.findLast((key) => key !== ANY) ?? "");
  const { edits, reason }: Amendment = isShared
    ? { reason: "it is a `$ref` to a string that other arguments may share" }
    : amendment(project, schema, pointer, { ...form, ...(maxLength && { maxLength }) });
  if (edits) return { fix: { edits } };
  return { advice: byHand("Give it a pattern and a length limit", reason) };
}

export const looseId: Rule = {
  id: "loose-id",
  severity: "medium",
  why: "An ID that takes any string can carry a path, a header or a query.",
  fix: { does: "Adds a pattern and a length limit", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, context) {
    const schema = knownSchemaOf(tool);
    const remedy = hardeningRemedy("loose-id", tool, context);
    const hardening = schema && remedy && hardeningOf(tool, context.config);
    if (!schema || !remedy || !hardening) return [];
    return hardening.ids.map((id) => ({
      at: schema.locate(id.pointer),
      field: showPath(id.path),
      ...(tool.trace && isFormTested(tool.trace, id.path)
        ? { message: `\`${showPath(id.path)}\` is an ID whose form only the handler knows.`, severity: "low" }
        : { message: `\`${showPath(id.path)}\` is an ID and takes any string.` }),
      ...(remedy === "amend" ? constraining(id, schema, hardening, context.project) : remedy),
    }));
  },
};
