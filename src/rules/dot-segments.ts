import { acceptsText, stringsAccepting } from "../facts/accepted-text.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { hardeningOf } from "../facts/hardening.js";
import type { Remedy } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import type { Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import { FILE_PATH_RULE } from "../schema/policy/id-forms.js";
import type { ArgumentPath } from "../schema/types.js";
import { adviceByHand, hardeningRemedy } from "./remedies.js";

/** A path may be declared several times, as in each branch of a union, and every one of them must refuse `..`. */
function amending(schema: ToolSchema, path: ArgumentPath, advice: string): Remedy {
  const { pattern, maxLength } = FILE_PATH_RULE;
  const changes = stringsAccepting(schema.json, path, TRAVERSALS).map(({ node, pointer }) => ({
    pointer,
    keywords: { "x-patterns": [{ ...pattern }], ...(node.maxLength === undefined && { maxLength }) },
  }));
  if (schema.language !== "zod" || changes.length === 0) return {};
  return { fix: { intent: { do: "amend", schema, changes }, byHand: adviceByHand(advice) } };
}

/** Has a tool refuse `..` and control characters in an argument. `advice` is for where that cannot be done. */
export function refusingDotSegments(
  rule: "unchecked-path" | "unchecked-url",
  advice: string,
  path: ArgumentPath,
  tool: Tool,
  schema: ToolSchema,
  config: Config,
): Remedy {
  const remedy = hardeningRemedy(rule, tool);
  if (remedy === "amend") return amending(schema, path, advice);
  const hardened = hardeningOf(tool, config)?.schema;
  return remedy && hardened !== undefined && !acceptsText(hardened, path, TRAVERSALS) ? remedy : {};
}
