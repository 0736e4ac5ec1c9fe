import type { ToolSchema } from "../model/tool-schema.js";
import { getOwn } from "../schema/json.js";
import type { Schema, SchemaObject } from "../schema/types.js";

const FLAT_KEYWORDS = new Set([
  "type",
  "title",
  "description",
  "properties",
  "required",
  "additionalProperties",
  "x-annotations",
]);

/** What a schema demands, as text that leaves its descriptions out. */
export const essenceOf = (schema: Schema): string =>
  JSON.stringify(schema, (key, value: unknown) =>
    (key === "description" && typeof value === "string") || key === "x-annotations" ? undefined : value,
  );

const isFlat = (schema: Schema): schema is SchemaObject =>
  typeof schema === "object" &&
  Object.keys(schema).every((keyword) => FLAT_KEYWORDS.has(keyword)) &&
  typeof schema.additionalProperties !== "object" &&
  !JSON.stringify(schema).includes('"$ref"');

/**
 * One schema for a tool that is listed in one of several forms, such as a full and a short one. It allows whatever any
 * of them does. No literal stands for it, so nothing is edited on its account.
 */
export function joinVariants(variants: [ToolSchema, ...ToolSchema[]]): ToolSchema | undefined {
  const roots = variants.map(({ json }) => json);
  if (!roots.every(isFlat) || variants.some(({ language }) => language !== "json-schema")) return undefined;
  const keys = [...new Set(roots.flatMap(({ properties }) => Object.keys(properties ?? {})))];
  const propertyOf = (key: string): Schema => {
    const forms = roots.flatMap(({ properties }) => getOwn(properties, key) ?? []);
    const distinct = [...new Map(forms.toReversed().map((form) => [essenceOf(form), form])).values()];
    return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] as Schema);
  };
  const json: SchemaObject = {
    type: "object",
    properties: Object.fromEntries(keys.map((key) => [key, propertyOf(key)])),
    required: roots[0]?.required?.filter((key) => roots.every(({ required }) => required?.includes(key))) ?? [],
    ...(roots.some(({ additionalProperties }) => additionalProperties) && { additionalProperties: true }),
  };
  const { source, problems } = variants[0];
  const limitations = variants.flatMap((variant) => variant.limitations);
  return { json, language: "json-schema", problems, limitations, source, isJoined: true };
}
