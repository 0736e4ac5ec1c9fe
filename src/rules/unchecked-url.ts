import { acceptsText, isAlwaysThere, stringsAccepting } from "../facts/accepted-text.js";
import { wordsOf } from "../facts/declared-arguments.js";
import { isDropped } from "../facts/dropped-keys.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { hardeningOf, heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import type { Issue, Remedy } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import type { TextFlow } from "../model/usage.js";
import { isSamePath, lastKeyOf, subjectOf } from "../schema/paths.js";
import { refusingDotSegments } from "./dot-segments.js";
import { fieldOf, hardeningRemedy } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE = "Pass it through `encodeURIComponent`, one segment at a time if it is meant to hold slashes.";
const HOST_ADVICE =
  "Check the host against a list, or refuse private addresses, before the request and on each redirect.";
const WITH_QUERY = ["a?b=c"];
const OTHER_HOSTS = ["https://other.example/", "other.example"];
const HOLDS_SLASHES = /\b(?:path|file|filename|endpoint|route|url|uri|repo|repository)$/;

function encoding({ expression, textPath }: TextFlow, tool: Tool, schema: ToolSchema): Remedy {
  if (!expression || HOLDS_SLASHES.test(wordsOf(lastKeyOf(textPath)))) return { advice: ADVICE };
  const isString = tool.validation.by === "library" && isAlwaysThere(schema.json, textPath);
  return { advice: ADVICE, fix: { intent: { do: "encode", at: expression, isString }, unsafe: true } };
}

function checkPath(flow: TextFlow, tool: Tool, schema: ToolSchema, config: Config): Issue[] {
  const { at, textPath: path } = flow;
  const subject = subjectOf(path);
  const issue = { at, ...fieldOf(path), message: `${subject} goes into a URL's path unencoded.` };
  const held = isUnchecked(tool) ? schema.json : (heldSchemaOf(tool, config) ?? schema.json);
  if (stringsAccepting(held, path, TRAVERSALS).length === 0) {
    if (stringsAccepting(held, path, WITH_QUERY).length === 0) return [];
    const message = `${issue.message} Its schema refuses \`..\`, but not \`/\`, \`?\` or \`#\`.`;
    return [{ ...issue, message, severity: "low", ...encoding(flow, tool, schema) }];
  }
  const hardening = hardeningOf(tool, config);
  const idRemedy = hardeningRemedy("loose-id", tool);
  const isId = hardening?.ids.some((id) => isSamePath(id.path, path)) && !hardening.policy.filePaths?.includes(path);
  // The pattern that an ID gets refuses `..` as well.
  if (isId && idRemedy) return [{ ...issue, advice: ADVICE, coveredBy: "loose-id" }];
  const remedy = refusingDotSegments("unchecked-url", ADVICE, path, tool, schema, config);
  const review = `${subject} goes into a URL's path. A \`..\` segment is now refused; \`/\`, \`?\` and \`#\` are not.`;
  return [{ ...issue, advice: ADVICE, ...remedy, fix: remedy.fix && { ...remedy.fix, review } }];
}

function checkHost({ at, textPath: path }: TextFlow, schema: ToolSchema): Issue[] {
  if (!acceptsText(schema.json, path, OTHER_HOSTS)) return [];
  const message = `${subjectOf(path)} picks the host of a request.`;
  return [{ at, ...fieldOf(path), message, severity: "low", advice: HOST_ADVICE }];
}

export const uncheckedUrl: Rule = {
  id: "unchecked-url",
  severity: "medium",
  why: "A caller can send a request, with the server's credentials, to another endpoint.",
  fix: { does: "Refuses `..` segments; the finding stays, at low. `--unsafe` encodes the value", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, { config }) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    const isKept = (flow: TextFlow): boolean => !isDropped(tool, flow);
    return [
      ...tool.usage.urlPaths.filter(isKept).flatMap((flow) => checkPath(flow, tool, schema, config)),
      ...tool.usage.hosts.filter(isKept).flatMap((flow) => checkHost(flow, schema)),
    ];
  },
};
