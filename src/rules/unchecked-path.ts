import { acceptsText, stringsAccepting } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { hardeningOf, heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import type { Issue, Remedy } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import { FILE_PATH_RULE } from "../schema/policy/id-forms.js";
import { subjectOf } from "../schema/paths.js";
import type { ArgumentPath } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import { adviceByHand, closedByEnforcing, fieldOf, hardeningRemedy } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE = "Resolve it against a root folder, and refuse a result that is outside that folder.";
const OTHER_FOLDERS = TRAVERSALS.map((sample) => sample.replace("../..", "/etc"));

/** A path may be declared several times, as in each branch of a union, and every one of them must refuse `..`. */
function amending(schema: ToolSchema, path: ArgumentPath): Remedy {
  const { pattern, maxLength } = FILE_PATH_RULE;
  const changes = stringsAccepting(schema.json, path, TRAVERSALS).map(({ node, pointer }) => ({
    pointer,
    keywords: { "x-patterns": [{ ...pattern }], ...(node.maxLength === undefined && { maxLength }) },
  }));
  if (schema.language !== "zod" || changes.length === 0) return {};
  return { fix: { intent: { do: "amend", schema, changes }, byHand: adviceByHand(ADVICE) } };
}

function remedyFor(path: ArgumentPath, tool: Tool, schema: ToolSchema, config: Config): Remedy {
  const remedy = hardeningRemedy("unchecked-path", tool);
  if (remedy === "amend") return amending(schema, path);
  const hardened = hardeningOf(tool, config)?.schema;
  return remedy && hardened !== undefined && !acceptsText(hardened, path, TRAVERSALS) ? remedy : {};
}

function checkPath(at: At, path: ArgumentPath, tool: Tool, schema: ToolSchema, config: Config): Issue[] {
  const subject = subjectOf(path);
  const issue = { at, ...fieldOf(path), message: `${subject} reaches the file system with no containment check.` };
  const message = `${subject} reaches the file system. Its schema refuses \`..\`, but nothing keeps it inside a folder.`;
  const lowered = { message, severity: "low", advice: ADVICE } as const;
  const leaves = acceptsText(schema.json, path, OTHER_FOLDERS) ? lowered : undefined;
  const held = isUnchecked(tool) ? schema.json : (heldSchemaOf(tool, config) ?? schema.json);
  if (acceptsText(held, path, TRAVERSALS)) {
    const remedy = remedyFor(path, tool, schema, config);
    const review = `${subject} reaches the file system. A \`..\` segment is now refused; an absolute path or a link is not.`;
    const guard = { role: "joins", filePath: path, leaves: lowered } as const;
    return [{ ...issue, advice: ADVICE, ...remedy, guard, fix: remedy.fix && { ...remedy.fix, review } }];
  }
  if (isUnchecked(tool)) return [{ ...issue, ...closedByEnforcing(tool), guard: { role: "joins", leaves } }];
  return acceptsText(held, path, OTHER_FOLDERS) ? [{ ...issue, ...lowered }] : [];
}

export const uncheckedPath: Rule = {
  id: "unchecked-path",
  severity: "high",
  why: "A caller can reach files outside the intended folder.",
  fix: { does: "Refuses `..` segments; the finding stays, at low", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    return tool.usage.filePaths
      .filter((argument) => !isDropped(tool, argument))
      .flatMap(({ at, textPath }) => checkPath(at, textPath, tool, schema, config));
  },
};
