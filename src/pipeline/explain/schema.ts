import { keysOf, nodesAt, typesOf } from "../../facts/schema-paths.js";
import type { Step } from "../../model/explanation.js";
import type { Tool } from "../../model/site.js";
import { sourceOf, type ToolSchema } from "../../model/tool-schema.js";
import { count } from "../../schema/wording.js";
import { step } from "./step.js";

export const LANGUAGES = { "json-schema": "JSON Schema", zod: "Zod" };

const LIMIT = /^(?:pattern|format|const|multipleOf|(?:min|max|exclusiveM).*)$/;

function fieldStep(schema: ToolSchema, key: string): Step {
  const nodes = nodesAt(schema.json, [key]);
  const isRequired = nodesAt(schema.json, []).some(({ node }) => node.required?.includes(key));
  const values = nodes.flatMap(({ node }) => node.enum ?? []).map((value) => JSON.stringify(value));
  const type = values.length > 0 ? values.join(" | ") : typesOf(nodes).join(" | ") || "no known type";
  const limits = [...new Set(nodes.flatMap(({ node }) => Object.keys(node).filter((word) => LIMIT.test(word))))];
  const text = `\`${key}\` (${isRequired ? "required" : "optional"}): ${type}`;
  return step(sourceOf(schema, ["properties", key]), limits.length > 0 ? `${text}, with ${limits.join(", ")}` : text);
}

/** What callers are told, and where each part of it is written. */
export function schemaSteps({ at, schema, limitations }: Tool): Step[] {
  if (!schema)
    return [step(at, limitations.length > 0 ? "No schema could be read." : "It is declared without a schema.")];
  const roots = nodesAt(schema.json, []);
  const keys = keysOf(roots);
  const isClosed = roots.some(({ node }) => (node.additionalProperties ?? node.unevaluatedProperties) === false);
  const fields = count(keys.length, "known field");
  const text = `${LANGUAGES[schema.language]} with ${fields}. It ${isClosed ? "allows no" : "does not rule out"} other keys.`;
  return [step(sourceOf(schema), text), ...keys.map((key) => fieldStep(schema, key))];
}
