import { acceptsText, isAlwaysThere, stringsAccepting } from "../facts/accepted-text.js";
import { wordsOf } from "../facts/declared-arguments.js";
import { isDropped } from "../facts/dropped-keys.js";
import { TRAVERSALS } from "../facts/file-paths.js";
import { hardeningOf, heldSchemaOf, knownSchemaOf } from "../facts/hardening.js";
import { nodesAt } from "../facts/schema-paths.js";
import type { Fix, Issue } from "../model/issue.js";
import type { Config } from "../model/settings.js";
import { isUnchecked, type Tool } from "../model/site.js";
import type { ToolSchema } from "../model/tool-schema.js";
import type { TextFlow } from "../model/usage.js";
import { isSamePath, lastKeyOf, subjectOf } from "../schema/paths.js";
import { isFilePathAt } from "../schema/policy/allowances.js";
import { ANY, type Schema } from "../schema/types.js";
import { refusingDotSegments } from "./dot-segments.js";
import { fieldOf, hardeningRemedy } from "./remedies.js";
import type { Rule } from "./rule.js";

const ADVICE = "Pass it through `encodeURIComponent`, one segment at a time if it is meant to hold slashes.";
const HOST_ADVICE =
  "Check the host against a list, or refuse private addresses, before the request and on each redirect.";
const ENDPOINT_ADVICE = "Check it against a list, unless the tool is meant to reach them all.";
const NAMES_ENDPOINT = /^(?:api )?(?:path|route)$|\b(?:endpoint|url|uri)$/;
const OTHER_REQUESTS = ["a/b", "a?b=c"];
const OTHER_HOSTS = ["https://other.example/", "other.example"];
const HOLDS_SLASHES = /\b(?:path|file|filename|endpoint|route|url|uri|repo|repository)$/;

function encoding({ expression, textPath }: TextFlow, tool: Tool, schema: ToolSchema): Fix | undefined {
  const showsSlash = nodesAt(schema.json, textPath).some(({ node }) => /\w\/\w/.test(node.description ?? ""));
  if (!expression || showsSlash || HOLDS_SLASHES.test(wordsOf(lastKeyOf(textPath)))) return undefined;
  const isString = tool.validation.by === "library" && isAlwaysThere(schema.json, textPath);
  return { intent: { do: "encode", at: expression, isString }, unsafe: true };
}

function checkPath(flow: TextFlow, tool: Tool, schema: ToolSchema, config: Config): Issue[] {
  const { at, textPath: path } = flow;
  const subject = subjectOf(path);
  const issue = { at, ...fieldOf(path), message: `${subject} goes into a URL's path unencoded.`, advice: ADVICE };
  const lowered = {
    message: `${issue.message} Its schema refuses \`..\`, but a \`/\` or a \`?\` still changes the request.`,
    severity: "low",
    advice: ADVICE,
    fix: encoding(flow, tool, schema),
  } as const;
  const takes = (json: Schema, samples: string[]): boolean => stringsAccepting(json, path, samples).length > 0;
  const held = isUnchecked(tool) ? schema.json : (heldSchemaOf(tool, config) ?? schema.json);
  if (!takes(held, TRAVERSALS)) return takes(held, OTHER_REQUESTS) ? [{ ...issue, ...lowered }] : [];
  if (flow.isWholePath && NAMES_ENDPOINT.test(wordsOf(lastKeyOf(path))))
    return [
      { ...issue, message: `${subject} picks the endpoint of a request.`, severity: "low", advice: ENDPOINT_ADVICE },
    ];

  const hardening = hardeningOf(tool, config);
  const asItem = path.map((key) => (/^\d+$/.test(key) ? ANY : key));
  const isId = hardening?.ids.some((id) => isSamePath(id.path, asItem)) && !isFilePathAt(hardening.policy, path);
  // The pattern that an ID gets refuses `..` as well.
  if (hardening && isId && hardeningRemedy("loose-id", tool, config)) {
    const leaves = takes(hardening.schema, OTHER_REQUESTS) ? lowered : undefined;
    return [{ ...issue, coveredBy: "loose-id", guard: { role: "joins", needs: "loose-id", leaves } }];
  }
  const review = `${subject} goes into a URL's path. A \`..\` segment is now refused; \`/\` and \`?\` are not.`;
  const remedy = refusingDotSegments("unchecked-url", { path, review, leaves: lowered }, tool, schema, config);
  return [{ ...issue, ...remedy }];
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
  fix: { does: "Refuses `..` segments; the finding stays, at low", safety: "safe" },
  leavesTool: "not-strict-unless-low",
  followsArguments: true,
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
