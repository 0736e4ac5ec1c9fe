import { allowsType, getOwn, typeOfValue } from "../json.js";
import { literalsOf } from "../policy/nodes.js";
import { resolveRef } from "../refs.js";
import type { Json, Schema, SchemaObject, TypeName } from "../types.js";
import type { Context, Keyword, Types } from "./context.js";

const NUMBER_KEYWORDS: Keyword[] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];

/** The keywords that concern one type only. */
export const KEYWORDS_OF: Record<TypeName, Keyword[]> = {
  string: ["minLength", "maxLength", "pattern", "format", "x-patterns"],
  number: NUMBER_KEYWORDS,
  integer: NUMBER_KEYWORDS,
  array: ["items", "prefixItems", "contains", "minItems", "maxItems", "uniqueItems", "unevaluatedItems"],
  object: [
    "properties",
    "patternProperties",
    "additionalProperties",
    "propertyNames",
    "required",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
  ],
  boolean: [],
  null: [],
};

const WITHOUT_EFFECT = new Set([
  "title",
  "description",
  "default",
  "examples",
  "x-annotations",
  "$defs",
  "definitions",
  "$id",
  "$anchor",
]);

/** The keywords of a node that say something about its value. */
export function keywordsOf(node: SchemaObject): Keyword[] {
  return (Object.keys(node) as Keyword[]).filter((key) => node[key] !== undefined && !WITHOUT_EFFECT.has(key));
}

export function acceptsAll(schema: Schema | undefined): boolean {
  return schema === undefined || schema === true || (schema !== false && keywordsOf(schema).length === 0);
}

export function constrains(node: SchemaObject, type: TypeName): boolean {
  return KEYWORDS_OF[type].some((keyword) => node[keyword] !== undefined);
}

export function targetOf(node: SchemaObject, context: Context): Schema | undefined {
  return node.$ref === undefined ? undefined : resolveRef(context.root, node.$ref);
}

export function declaredTypes({ type }: SchemaObject): Types {
  return typeof type === "string" ? [type] : type && distinct(type);
}

export function intersect(left: Types, right: Types): Types {
  if (!left || !right) return left ?? right;
  return distinct([...left, ...right].filter((type) => allowsType(left, type) && allowsType(right, type)));
}

export function isScalar(types: Types): boolean {
  return types !== undefined && !types.includes("object") && !types.includes("array");
}

/** The types that a value must have to pass. */
export function typesOf(schema: Schema, context: Context): Types {
  if (typeof schema === "boolean") return schema ? undefined : [];
  if (context.knownTypes.has(schema)) return context.knownTypes.get(schema);
  const ofAny = (branches: Schema[] | undefined): Types => {
    const each = branches?.map((branch) => typesOf(branch, context));
    return each?.every((types) => types !== undefined) ? distinct(each.flat()) : undefined;
  };
  const values = literalsOf(schema);
  const types = [
    values && distinct(values.map(typeOfValue)),
    ...[targetOf(schema, context) ?? true, ...(schema.allOf ?? [])].map((member) => typesOf(member, context)),
    ofAny(schema.anyOf),
    ofAny(schema.oneOf),
  ].reduce(intersect, declaredTypes(schema));
  const result = types && schema["x-nullable"] ? distinct([...types, "null"]) : types;
  context.knownTypes.set(schema, result);
  return result;
}

/** Whether no value can pass two of the branches, going by their types. */
export function haveDistinctTypes(branches: Schema[], within: Types, context: Context): boolean {
  const each = branches.map((branch) => intersect(typesOf(branch, context), within));
  const types = each.flatMap((own) => own ?? []).map((type) => (type === "integer" ? "number" : type));
  return !each.includes(undefined) && new Set(types).size === types.length;
}

/** A required key whose string value tells which branch an object is for. */
export function discriminatorOf(branches: Schema[], context: Context): string | undefined {
  const nodes = branches.map((branch) => followReferences(branch, context));
  const tagsAt = (node: SchemaObject, key: string): Json[] => {
    const property = node.required?.includes(key) ? getOwn(node.properties, key) : undefined;
    const isPlain =
      typeof property === "object" &&
      keywordsOf(property).every((keyword) => ["type", "enum", "const"].includes(keyword));
    const isString =
      isPlain && typesOf(property, context)?.join() === "string" && !(property.enum && "const" in property);
    return (isString && literalsOf(property)) || [null];
  };
  return nodes[0]?.required?.find((key) => {
    const tags = nodes.flatMap((node) => tagsAt(node, key));
    return tags.every((tag) => typeof tag === "string") && new Set(tags).size === tags.length;
  });
}

/** The node at the end of a chain of bare references. */
export function followReferences(schema: Schema, context: Context): SchemaObject {
  if (typeof schema === "boolean") return schema ? {} : { not: {} };
  const target = keywordsOf(schema).length === 1 ? targetOf(schema, context) : undefined;
  return target === undefined ? schema : followReferences(target, context);
}

function distinct(types: readonly TypeName[]): TypeName[] {
  return [...new Set(types)].filter((type) => type !== "integer" || !types.includes("number"));
}
