import { getOwn, isJsonObject } from "../schema/json.js";
import { compilePattern } from "../schema/patterns.js";
import { extraTypesAt, policyAt } from "../schema/policy/allowances.js";
import type { SchemaNode, Subschema } from "../schema/policy/nodes.js";
import type { ArgumentPath, Json } from "../schema/types.js";
import type { ToolPolicy } from "./options.js";
import { hasType, type ListedSchema } from "./places.js";

/** A schema as a server lists it, where any keyword may hold anything. */
export type RawNode = Partial<Record<keyof SchemaNode | "nullable" | "optional" | "example" | "uniqueItems", Json>>;

const TYPE_NAME = /^(?:string|number|integer|boolean|null|array|object)$/;

/** Formats for which the validator refuses what servers take, such as localhost or a time with no zone. */
const LOOSE_FORMATS: Record<string, string> = {
  uri: "^[A-Za-z][A-Za-z0-9+.-]*:.",
  url: "^[A-Za-z][A-Za-z0-9+.-]*:.",
  time: "^([01][0-9]|2[0-3]):[0-5][0-9]",
};

/** Reads the keywords that real schemas get wrong, or that the validator would apply too strictly. */
export function readValueKeywords(node: SchemaNode, raw: RawNode, schema: ListedSchema): void {
  const types = [raw.type ?? []].flat().map((type) => (typeof type === "string" ? type.toLowerCase() : "null"));
  if (!types.every((type) => TYPE_NAME.test(type))) schema.skipped.push("type");
  else if (types.length > 0) Object.assign(node, { type: types });

  // An enum that no value can pass is a slip, such as one that was meant for the items of a list.
  const isOfType = (value: Json) => hasType(node, value);
  if (Array.isArray(raw.enum) && raw.enum.some(isOfType)) node.enum = raw.enum;
  if (raw.example !== undefined) node.examples = [...(node.examples ?? []), raw.example];
  if (raw.uniqueItems === true) schema.sets.add(node);
  const isOptional = (key: string) => {
    const property = isJsonObject(raw.properties) ? getOwn(raw.properties, key) : undefined;
    const { optional, required, default: fallback } = Object(property) as RawNode;
    return optional === true || required === false || (schema.policy.fillsDefaults && fallback !== undefined);
  };
  if (node.required) node.required = node.required.filter((key) => !isOptional(key));

  const loose = getOwn(LOOSE_FORMATS, node.format ?? "");
  const source = typeof raw.pattern === "string" ? raw.pattern : loose;
  // Zod lists a pattern that says exactly what it takes, beside the name of the nearest format.
  if (loose || (source && node.format && schema.policy.validates)) node.format = "any";
  if (source === undefined) return;
  const pattern = compilePattern(source);
  if (pattern?.unicode && !schema.policy.validates) node.pattern = pattern.source;
  else node.format ??= "any";
  if (!pattern) schema.skipped.push("pattern");
  else if (!node.pattern) schema.patterns.set(node, pattern);
}

/** Lets in the aliases and undeclared keys that the handler reads, and lets out the keys that it does without. */
export function allowKeys(node: SchemaNode, path: ArgumentPath, policy: ToolPolicy): void {
  if (!node.properties && !node.required && node.additionalProperties !== false) return;
  const { open, extraKeys, aliases } = policyAt(policy, path);
  const optional = policyAt(
    { extraKeys: policy.optional?.filter((key) => key.length === path.length + 1) ?? [] },
    path,
  );
  if (node.required) node.required = node.required.filter((key) => !optional.extraKeys.includes(key));
  for (const { key, alias } of aliases) {
    const declared = getOwn(node.properties, key);
    if (declared !== undefined) node.properties = { [alias]: declared, ...node.properties };
    if (!node.required?.includes(key)) continue;
    const names = [key, ...aliases.filter((other) => other.key === key).map((other) => other.alias)];
    node.required = node.required.filter((other) => other !== key);
    node.allOf = [...(node.allOf ?? []), { anyOf: names.map((name) => ({ required: [name] })) }];
  }
  if (node.additionalProperties !== false) return;
  if (open) node.additionalProperties = true;
  for (const key of extraKeys) node.properties = { [key]: true, ...node.properties };
}

/** Lets in the types that the handler copes with, beyond the declared ones. */
export function allowTypes(node: Subschema, path: ArgumentPath, policy: ToolPolicy): Subschema {
  const declared = typeof node === "object" ? [node.type].flat() : [];
  const others = extraTypesAt(policy, path).filter((type) => !declared.includes(type));
  // The format keeps JSON text, say, from being taken for an ID.
  return others.length > 0 ? { anyOf: [node, { type: others, format: "any" }] } : node;
}
