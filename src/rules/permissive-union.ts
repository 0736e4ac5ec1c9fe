import { acceptsText, declarationsAt } from "../facts/accepted-text.js";
import { knownSchemaOf } from "../facts/hardening.js";
import { nodesAt, typesOf } from "../facts/schema-paths.js";
import type { Fix, Issue, SchemaChange } from "../model/issue.js";
import { isUnchecked } from "../model/site.js";
import { sourceOf, type ToolSchema } from "../model/tool-schema.js";
import type { ScalarUnion } from "../model/usage.js";
import { isIdName } from "../schema/policy/ids.js";
import { lastKeyOf, subjectOf } from "../schema/paths.js";
import type { ArgumentPath } from "../schema/types.js";
import { adviceByHand, ENFORCE, fieldOf } from "./remedies.js";
import type { Rule } from "./rule.js";

const DIGITS = String.raw`^-?\d+$`;
const DECIMAL = String.raw`^-?\d+(\.\d+)?$`;
const COUNTS = /(?:limit|offset|page|count|index|port)$/i;

function toNumber({ json }: ToolSchema, { path, treatment }: ScalarUnion): SchemaChange[] {
  const nodes = nodesAt(json, path);
  const name = lastKeyOf(path);
  // `Number("1.5")` is a good call, unless the argument names or counts something.
  const isWhole = treatment === "integer" || !typesOf(nodes).includes("number") || isIdName(name) || COUNTS.test(name);
  const pattern = isWhole ? DIGITS : DECIMAL;
  const isBroken = (value: unknown): boolean =>
    value !== undefined && value !== null && !new RegExp(pattern).test(String(value));
  if (nodes.some(({ node }) => node.pattern !== undefined || isBroken(node.default))) return [];
  return nodes.flatMap(({ node: { type }, pointer }): SchemaChange[] => {
    const types = [type ?? []].flat();
    const whole = [...new Set(types.map((one) => (one === "number" ? "integer" : one)))];
    const keywords = {
      ...(isWhole && types.includes("number") && { type: Array.isArray(type) ? whole : "integer" }),
      ...(types.includes("string") && { pattern }),
    };
    return Object.keys(keywords).length > 0 ? [{ pointer, keywords }] : [];
  });
}

function toBoolean({ json }: ToolSchema, path: ArgumentPath): SchemaChange[] {
  const nodes = nodesAt(json, path);
  const [first] = nodes;
  if (!first || first.node.enum || typeof first.node.default === "string" || first.node.allOf) return [];
  const type = typesOf(nodes).includes("null") ? ["boolean", "null"] : "boolean";
  const keywords = { ...(first.node.anyOf && { anyOf: null }), ...(first.node.oneOf && { oneOf: null }), type };
  return [{ pointer: first.pointer, keywords }];
}

function narrowing(schema: ToolSchema, union: ScalarUnion): SchemaChange[] {
  const { path, other } = union;
  // What is reached by reference may describe other arguments too.
  if (declarationsAt(schema.json, path).length !== 1 || nodesAt(schema.json, path).some(({ node }) => node.$ref))
    return [];
  return other === "number" ? toNumber(schema, union) : toBoolean(schema, path);
}

function messageOf({ path, other, treatment }: ScalarUnion): string {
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
  checkTool(tool) {
    const schema = knownSchemaOf(tool);
    if (!schema || !tool.usage) return [];
    return tool.usage.unions.flatMap((union): Issue | [] => {
      const { path, other, treatment, isToldApart } = union;
      if (!acceptsText(schema.json, path, [other === "number" ? "1x" : "false"]) || isToldApart) return [];
      const changes = narrowing(schema, union);
      const advice = other === "number" ? "Allow only digits in the string." : "Declare it as a boolean.";
      const fix: Fix = {
        intent: { do: "amend", schema, changes },
        also: isUnchecked(tool) ? ENFORCE.intent : undefined,
        unsafe: !treatment,
        byHand: adviceByHand(advice),
      };
      return {
        at: sourceOf(schema, nodesAt(schema.json, path)[0]?.pointer),
        ...fieldOf(path),
        message: messageOf(union),
        // Many such unions are meant, as for an API that takes a number or a slug.
        ...(!treatment && { severity: "low" }),
        ...(changes.length > 0 ? { fix } : { advice }),
      };
    });
  },
};
