import { isAlwaysEncoded } from "../facts/encoded.js";
import { hardeningOf, knownSchemaOf } from "../facts/hardening.js";
import { nodesAt } from "../facts/schema-paths.js";
import type { Issue, Remedy } from "../model/issue.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import type { Usage } from "../model/usage.js";
import { isSamePath, lastKeyOf, showPath } from "../schema/paths.js";
import { portableSource } from "../schema/portable.js";
import type { ArgumentPath, Hardened, JsonObject } from "../schema/types.js";
import { amend, hardeningRemedy, stepByHand } from "./remedies.js";
import type { Rule } from "./rule.js";

type LooseId = Hardened["ids"][number];

function constraining({ pointer, path, pattern }: LooseId, schema: ToolSchema, hardened: Hardened): Remedy {
  const byHand = stepByHand("Give it a pattern and a length limit");
  // A bare string that is reached by reference can stand for other arguments too, which need not be IDs.
  if (!pointer.includes(lastKeyOf(path)))
    return { advice: `${byHand}: it is a \`$ref\` to a string that other arguments may share.` };
  const declared = nodesAt(schema.json, path).find((one) => isSamePath(one.pointer, pointer))?.node;
  const limited = nodesAt(hardened.schema, path).find(({ node }) => node["x-patterns"]?.at(-1)?.name === pattern.name);
  const maxLength = declared?.maxLength === undefined ? limited?.node.maxLength : undefined;
  const source = portableSource(pattern);
  if (schema.language !== "zod" && source === undefined)
    return { advice: `${byHand}: some clients would refuse a request that holds the config's pattern.` };
  const form: JsonObject = schema.language === "zod" ? { "x-patterns": [{ ...pattern }] } : { pattern: source ?? "" };
  return { fix: { intent: amend(schema, pointer, { ...form, ...(maxLength && { maxLength }) }), byHand } };
}

function describe(path: ArgumentPath, usage: Usage | undefined): Pick<Issue, "message" | "severity"> {
  const id = `\`${showPath(path)}\` is an ID`;
  if (usage?.formTested.some((other) => isSamePath(other, path)))
    return { message: `${id} whose form only the handler knows.`, severity: "low" };
  if (usage && isAlwaysEncoded(usage.encoding, path))
    return { message: `${id} and takes any string, but each use encodes it or makes a number of it.`, severity: "low" };
  return { message: `${id} and takes any string.` };
}

export const looseId: Rule = {
  id: "loose-id",
  severity: "medium",
  why: "An ID that takes any string can carry a path, a header or a query.",
  fix: { does: "Adds a pattern and a length limit", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  sharesFixes: true,
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    const remedy = hardeningRemedy("loose-id", tool, config);
    const hardening = schema && remedy && hardeningOf(tool, config);
    if (!schema || !remedy || !hardening) return [];
    return hardening.ids.map((id) => {
      const described = describe(id.path, tool.usage);
      return {
        guard: { role: "replaces", needs: "loose-id", isOptional: described.severity === "low" },
        at: sourceOf(schema, id.pointer),
        field: showPath(id.path),
        ...described,
        ...(remedy === "amend" ? constraining(id, schema, hardening) : remedy),
      };
    });
  },
};
