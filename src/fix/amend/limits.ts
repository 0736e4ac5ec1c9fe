import { isAnthropicStrict } from "../../facts/strict-tools.js";
import type { SchemaChange } from "../../model/issue.js";
import type { Config } from "../../model/settings.js";
import type { Tool } from "../../model/site.js";
import type { ToolSchema } from "../../model/tool-schema.js";
import { LONGEST_ADVERTISED_STRING } from "../../schema/portable.js";

export const NOT_ADVERTISED = "the config's `advertise: false` keeps what clients are told as it is";

/** What Zod can be given without a change to what it advertises. */
const UNSEEN_IN_ZOD = new Set(["x-patterns", "x-safe-keys", "x-no-objects", "x-max-length"]);

/** A change as every client can take it, or else why there is none. In Zod, `x-max-length` is a limit that they do not see. */
export function withinLimits(
  change: SchemaChange,
  schema: ToolSchema,
  tool: Tool,
  config: Config,
): SchemaChange | string {
  const { maxLength, ...keywords } = change.keywords;
  const isZod = schema.language === "zod";
  if (typeof maxLength === "number") {
    const canShow = config.advertise && !isAnthropicStrict(tool);
    if (isZod) keywords[canShow && maxLength <= LONGEST_ADVERTISED_STRING ? "maxLength" : "x-max-length"] = maxLength;
    else if (canShow) keywords.maxLength = Math.min(maxLength, LONGEST_ADVERTISED_STRING);
  } else if (maxLength !== undefined) keywords.maxLength = maxLength;
  if (!config.advertise && !(isZod && Object.keys(keywords).every((keyword) => UNSEEN_IN_ZOD.has(keyword))))
    return NOT_ADVERTISED;
  return Object.keys(keywords).length > 0
    ? { ...change, keywords }
    : "a strict tool of Anthropic's takes no `maxLength`";
}
