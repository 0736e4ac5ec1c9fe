import type * as t from "@babel/types";
import type { Schema, SchemaObject } from "../../schema/types.js";
import { keyName } from "../../syntax/ast.js";

const KEYWORDS: Record<string, string> = {
  string: "TSStringKeyword",
  number: "TSNumberKeyword",
  integer: "TSNumberKeyword",
  boolean: "TSBooleanKeyword",
};
const CHANGES_TYPE = ["$ref", "allOf", "anyOf", "oneOf", "const", "prefixItems", "x-nullable", "x-digits-to-number"];

function isUnionOf(type: t.TSType, values: readonly unknown[]): boolean {
  const members = type.type === "TSUnionType" ? type.types : [type];
  const written = members.map((one) =>
    one.type === "TSLiteralType" && "value" in one.literal ? one.literal.value : undefined,
  );
  return written.every((value) => values.includes(value)) && values.every((value) => written.includes(value as string));
}

function isObjectOf(
  { members }: t.TSTypeLiteral,
  { properties = {}, required = [], additionalProperties }: SchemaObject,
): boolean {
  const isProperty = (member: t.TSTypeElement): boolean => {
    if (member.type !== "TSPropertySignature" || !member.typeAnnotation) return false;
    const key = keyName(member.key, member.computed) ?? "";
    if (!Object.hasOwn(properties, key) || Boolean(member.optional) === required.includes(key)) return false;
    return isPlainly(member.typeAnnotation.typeAnnotation, properties[key]);
  };
  return (
    additionalProperties === false && members.length === Object.keys(properties).length && members.every(isProperty)
  );
}

/** Whether a written type is just what Zod infers for a schema. Any doubt is a no. */
export function isPlainly(type: t.TSType, schema: Schema | Schema[] | undefined): boolean {
  if (typeof schema !== "object" || Array.isArray(schema) || CHANGES_TYPE.some((key) => key in schema)) return false;
  if (type.type === "TSParenthesizedType") return isPlainly(type.typeAnnotation, schema);
  if (schema.enum) return isUnionOf(type, schema.enum);
  if (schema.type === "array") return type.type === "TSArrayType" && isPlainly(type.elementType, schema.items);
  if (schema.type === "object") return type.type === "TSTypeLiteral" && isObjectOf(type, schema);
  return type.type === KEYWORDS[String(schema.type)];
}
