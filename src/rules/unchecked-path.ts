import { acceptsText } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import type { Issue } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import type { TextFlow } from "../model/usage.js";
import { subjectOf } from "../schema/paths.js";
import { excerpt } from "../syntax/parse.js";
import { refusingDotSegments } from "./dot-segments.js";
import { inDoubt } from "./doubt.js";
import { closedByEnforcing, fieldOf } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE =
  "Resolve it against a root folder, and refuse a result that does not start with that folder and a separator.";
const OTHER_FOLDERS = TRAVERSALS.map((sample) => sample.replace("../..", "/etc"));

function checkPath(
  { at, textPath: path, weakCheck, doubt, isAbsoluteOnly }: TextFlow,
  tool: Tool,
  schema: ToolSchema,
  config: Config,
): Issue[] {
  const subject = subjectOf(path);
  if (isAbsoluteOnly) {
    const message = `${subject} reaches the file system. The handler refuses \`..\`, but not an absolute path.`;
    const isOpen = acceptsText(schema.json, path, OTHER_FOLDERS);
    return isOpen ? [{ at, ...fieldOf(path), message, severity: "low", advice: ADVICE }] : [];
  }
  const fault = weakCheck
    ? `past \`${excerpt(weakCheck)}\`, which does not always keep it inside a folder`
    : "with no containment check";
  const claim = doubt
    ? inDoubt(`${subject} reaches the file system.`, doubt)
    : { message: `${subject} reaches the file system ${fault}.` };
  const issue = { at, ...fieldOf(path), ...claim };
  const message = `${subject} reaches the file system. Its schema refuses \`..\`, but nothing keeps it inside a folder.`;
  const lowered = { message, severity: "low", advice: ADVICE } as const;
  const leaves = acceptsText(schema.json, path, OTHER_FOLDERS) ? lowered : undefined;
  const held = isUnchecked(tool) ? schema.json : (heldSchemaOf(tool, config) ?? schema.json);
  if (acceptsText(held, path, TRAVERSALS)) {
    const review = `${subject} reaches the file system. A \`..\` segment is now refused; an absolute path or a link is not.`;
    const remedy = refusingDotSegments("unchecked-path", { path, review, leaves: lowered }, tool, schema, config);
    return [{ ...issue, ...remedy }];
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
  followsArguments: true,
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    return tool.usage.filePaths
      .filter((argument) => !isDropped(tool, argument))
      .flatMap((flow) => checkPath(flow, tool, schema, config));
  },
};
