import { acceptsText, declarationsAt } from "../facts/accepted-text.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import { isToldApart, scalarUnionsOf, treatmentOf, type ScalarUnion, type Treatment } from "../facts/unions.js";
import { joinAmendments, type Amendment } from "../model/amendment.js";
import type { ToolSchema } from "../model/site.js";
import { isIdName } from "../schema/policy/ids.js";
import { ANY, type ArgumentPath, type JsonObject, type Pointer } from "../schema/types.js";
import type { Project } from "../syntax/project.js";
import { amendment, knownSchemaOf, withReason } from "./amendment.js";
import { fieldOf, subjectOf } from "./data-flow.js";
import { enforcing, isUnchecked } from "./enforcement.js";
import type { Issue, Rule } from "./rule.js";

const DIGITS = String.raw`^-?\d+$`;
const DECIMAL = String.raw`^-?\d+(\.\d+)?$`;
const COUNTS = /(?:limit|offset|page|count|index|port)$/i;

type Change = [Pointer, JsonObject];

function toNumber({ json }: ToolSchema, path: ArgumentPath, treatment: Treatment | undefined): Change[] {
  const nodes = nodesAt(json, path);
  const name = path.findLast((key) => key !== ANY) ?? "";
  // `Number("1.5")` is a good call, unless the argument names or counts something.
  const isWhole = treatment === "integer" || !typesOf(nodes).includes("number") || isIdName(name) || COUNTS.test(name);
  const pattern = isWhole ? DIGITS : DECIMAL;
  const isBroken = (value: unknown): boolean =>
    value !== undefined && value !== null && !new RegExp(pattern).test(String(value));
  if (nodes.some(({ node }) => node.pattern !== undefined || isBroken(node.default))) return [];
  return nodes.flatMap(({ node: { type }, pointer }): Change[] => {
    const types = [type ?? []].flat();
    const whole = [...new Set(types.map((one) => (one === "number" ? "integer" : one)))];
    const keywords = {
      ...(isWhole && types.includes("number") && { type: Array.isArray(type) ? whole : "integer" }),
      ...(types.includes("string") && { pattern }),
    };
    return Object.keys(keywords).length > 0 ? [[pointer, keywords]] : [];
  });
}

function toBoolean({ json }: ToolSchema, path: ArgumentPath): Change[] {
  const nodes = nodesAt(json, path);
  const [first] = nodes;
  if (!first || first.node.enum || typeof first.node.default === "string" || first.node.allOf) return [];
  const type = typesOf(nodes).includes("null") ? ["boolean", "null"] : "boolean";
  return [
    [first.pointer, { ...(first.node.anyOf && { anyOf: null }), ...(first.node.oneOf && { oneOf: null }), type }],
  ];
}

function narrowing(
  project: Project,
  schema: ToolSchema,
  union: ScalarUnion,
  treatment: Treatment | undefined,
): Amendment | undefined {
  const { path, other } = union;
  // What is reached by reference may describe other arguments too.
  if (declarationsAt(schema.json, path).length !== 1 || nodesAt(schema.json, path).some(({ node }) => node.$ref))
    return undefined;
  const changes = other === "number" ? toNumber(schema, path, treatment) : toBoolean(schema, path);
  const parts = changes.map(([pointer, keywords]) => amendment(project, schema, pointer, keywords));
  return parts.length > 0 ? joinAmendments(parts) : undefined;
}

function messageOf({ path, other }: ScalarUnion, treatment: Treatment | undefined): string {
  const start = `${subjectOf(path)} can be any string or a ${other}`;
  if (!treatment) return `${start}, and the handler does not tell them apart.`;
  return treatment === "truth"
    ? `${start}, and the handler takes "false" for true.`
    : `${start}, and the handler treats it as a number.`;
}

export const permissiveUnion: Rule = {
  id: "permissive-union",
  severity: "medium",
  code: "SA-SKL-STR-004",
  why: "The handler treats several types as one, so text gets in where a number or a flag is meant.",
  fix: { does: "Narrows to the type that the handler uses", safety: "safe where the handler shows it; else unsafe" },
  leavesTool: "not-strict-unless-low",
  checkTool(tool, context) {
    const [schema, { trace }] = [knownSchemaOf(tool), tool];
    if (!schema || !trace) return [];
    return scalarUnionsOf(schema.json, trace).flatMap((union): Issue[] => {
      const { path, other } = union;
      if (!acceptsText(schema.json, path, [other === "number" ? "1x" : "false"]) || isToldApart(trace, path)) return [];
      const treatment = treatmentOf(trace, union);
      const { edits, reason } = narrowing(context.project, schema, union, treatment) ?? {};
      const advice = other === "number" ? "Allow only digits in the string." : "Declare it as a boolean.";
      const enforce = isUnchecked(tool) && enforcing(tool, context).fix?.enforce;
      return [
        {
          at: schema.locate(nodesAt(schema.json, path)[0]?.pointer ?? []),
          ...fieldOf(path),
          message: messageOf(union, treatment),
          // Many such unions are meant, as for an API that takes a number or a slug.
          ...(!treatment && { severity: "low" }),
          ...(edits ? { fix: { edits, enforce, unsafe: !treatment } } : { advice: withReason(advice, reason) }),
        },
      ];
    });
  },
};
