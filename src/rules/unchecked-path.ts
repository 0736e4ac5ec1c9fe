import { acceptsText, stringsAccepting } from "../facts/accepted-text.js";
import { isDropped } from "../facts/dropped-keys.js";
import { filePathsOf, TRAVERSALS, type FilePath } from "../facts/file-paths.js";
import { hardeningOf, heldSchemaOf } from "../facts/hardening.js";
import { joinAmendments } from "../model/amendment.js";
import type { Tool, ToolSchema } from "../model/site.js";
import { FILE_PATH_RULE } from "../schema/policy/id-forms.js";
import type { ArgumentPath } from "../schema/types.js";
import { knownSchemaOf, withReason } from "./amendment.js";
import { closedByEnforcing, fieldOf, subjectOf } from "./data-flow.js";
import { isUnchecked } from "./enforcement.js";
import { hardeningRemedy, type Remedy } from "./hardening-remedy.js";
import type { Issue, Rule, RuleContext } from "./rule.js";

const ADVICE = "Resolve it against a root folder, and refuse a result that is outside that folder.";
const OTHER_FOLDERS = TRAVERSALS.map((sample) => sample.replace("../..", "/etc"));

/** A path may be declared several times, as in each branch of a union, and every one of them must refuse `..`. */
function amending(schema: ToolSchema, path: ArgumentPath): Remedy {
  if (schema.language !== "zod") return {};
  const { pattern, maxLength } = FILE_PATH_RULE;
  const { edits, reason } = joinAmendments(
    stringsAccepting(schema.json, path, TRAVERSALS).map(({ node, pointer }) =>
      schema.amend(pointer, { "x-patterns": [{ ...pattern }], ...(node.maxLength === undefined && { maxLength }) }),
    ),
  );
  return edits?.length ? { fix: { edits } } : { advice: withReason(ADVICE, reason) };
}

function remedyFor(path: ArgumentPath, tool: Tool, schema: ToolSchema, context: RuleContext): Remedy {
  const remedy = hardeningRemedy("unchecked-path", tool, context);
  if (remedy === "amend") return amending(schema, path);
  const hardened = hardeningOf(tool, context.config)?.schema;
  return remedy && hardened !== undefined && !acceptsText(hardened, path, TRAVERSALS) ? remedy : {};
}

function checkPath({ at, path, input }: FilePath, tool: Tool, schema: ToolSchema, context: RuleContext): Issue[] {
  if (isDropped(tool, input)) return [];
  const subject = subjectOf(path);
  const issue = { at, ...fieldOf(path), message: `${subject} reaches the file system with no containment check.` };
  const held = isUnchecked(tool) ? schema.json : (heldSchemaOf(tool, context.config) ?? schema.json);
  if (acceptsText(held, path, TRAVERSALS)) {
    const remedy = remedyFor(path, tool, schema, context);
    const review = `${subject} reaches the file system. A \`..\` segment is now refused; an absolute path or a link is not.`;
    return [{ ...issue, advice: ADVICE, ...remedy, ...(remedy.fix && { fix: { ...remedy.fix, review } }) }];
  }
  if (isUnchecked(tool)) return [{ ...issue, ...closedByEnforcing(tool, context) }];
  if (!acceptsText(held, path, OTHER_FOLDERS)) return [];
  const message = `${subject} reaches the file system. Its schema refuses \`..\`, but nothing keeps it inside a folder.`;
  return [{ ...issue, message, severity: "low", advice: ADVICE }];
}

export const uncheckedPath: Rule = {
  id: "unchecked-path",
  severity: "high",
  why: "A caller can reach files outside the intended folder.",
  fix: { does: "Refuses `..` segments; the finding stays, at low", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, context) {
    const [schema, { trace }] = [knownSchemaOf(tool), tool];
    if (!schema || !trace) return [];
    return filePathsOf(schema.json, trace).flatMap((filePath) => checkPath(filePath, tool, schema, context));
  },
};
