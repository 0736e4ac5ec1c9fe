import { acceptsText, stringsAccepting } from "../facts/accepted-text.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { hardeningOf } from "../facts/hardening.js";
import type { GuardRemedy, Remedy } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import type { Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import { FILE_PATH_RULE, ID_OR_NAME, ruleOf } from "../schema/policy/id-forms.js";
import type { ArgumentPath } from "../schema/types.js";
import { adviceByHand, hardeningRemedy } from "./remedies.js";

/** A path may be declared several times, as in each branch of a union, and every one of them must refuse `..`. */
function amending(schema: ToolSchema, path: ArgumentPath, advice: string, isFile: boolean): Remedy {
  const changes = stringsAccepting(schema.json, path, TRAVERSALS).map(({ node, pointer }) => {
    // The two tests refuse the same. Each has the name that fits in the user's code.
    const { pattern, maxLength } = isFile ? FILE_PATH_RULE : ruleOf(ID_OR_NAME, !node.minLength);
    const keywords = { "x-patterns": [{ ...pattern }], ...(node.maxLength === undefined && { maxLength }) };
    return { pointer, keywords };
  });
  if (schema.language !== "zod" || changes.length === 0) return {};
  return { fix: { intent: { do: "amend", schema, changes }, byHand: adviceByHand(advice) } };
}

interface OpenArgument {
  path: ArgumentPath;
  /** What to check before merging the fix. */
  review: string;
  /** The finding that stays. */
  leaves: NonNullable<GuardRemedy["leaves"]>;
}

/** Has a tool refuse `..` and control characters in an argument, in its source or at its connection. */
export function refusingDotSegments(
  rule: "unchecked-path" | "unchecked-url",
  { path, review, leaves }: OpenArgument,
  tool: Tool,
  schema: ToolSchema,
  config: Config,
): Remedy {
  const guard: GuardRemedy = { role: "joins", filePath: path, leaves };
  const way = hardeningRemedy(rule, tool, config);
  const isRefused = (): boolean => !acceptsText(hardeningOf(tool, config)?.schema ?? true, path, TRAVERSALS);
  const remedy =
    way === "amend" ? amending(schema, path, leaves.advice, rule === "unchecked-path") : way && isRefused() ? way : {};
  const otherwise = leaves.fix && { advice: leaves.advice, fix: leaves.fix };
  return {
    advice: leaves.advice,
    ...remedy,
    guard,
    fix: remedy.fix ? { ...remedy.fix, review, otherwise } : leaves.fix,
  };
}
