import { compilePattern } from "../patterns.js";
import { itemsOf } from "../subschemas.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, targetOf } from "./analyse.js";
import { call, type Check, type Context, countStep, isEnforced } from "./context.js";
import { list, literal, record, regexLiteral } from "./text.js";

/** A node that applies to the same value, and counts as evaluating it only `when` the value passes these schemas. */
interface Contributor {
  node: SchemaObject;
  when: Schema[];
}

/** What a node evaluates, as the fields of an object literal. */
type Claim = [field: string, code: string][];

export function checkUnevaluatedKeys(owner: SchemaObject, name: string, context: Context): Check[] {
  const rest = owner.unevaluatedProperties ?? true;
  if (!isEnforced(owner, "unevaluatedProperties") || acceptsAll(rest)) return [];
  const claims = claimsOf(owner, name, "object", context, (node) => {
    if (node.additionalProperties !== undefined || (node !== owner && node.unevaluatedProperties !== undefined)) {
      return [["patterns", "[/^/]"]];
    }
    const keys = Object.keys(node.properties ?? {});
    const patterns = Object.keys(node.patternProperties ?? {}).flatMap((pattern) => compilePattern(pattern) ?? []);
    const claim: Claim = keys.length > 0 ? [["keys", literal(keys)]] : [];
    return patterns.length > 0 ? [...claim, ["patterns", list(patterns.map(regexLiteral))]] : claim;
  });
  const code = rest === false ? "false" : context.convert(rest, { name: `${name} value` }).code;
  return [{ code: call(context, "unevaluatedKeys", code, claims), keywords: [] }];
}

export function checkUnevaluatedItems(owner: SchemaObject, name: string, context: Context): Check[] {
  const rest = owner.unevaluatedItems ?? true;
  if (!isEnforced(owner, "unevaluatedItems") || acceptsAll(rest)) return [];
  const item = (schema: Schema): string => context.convert(schema, { name: `${name} item` }).code;
  const claims = claimsOf(owner, name, "array", context, (node) => {
    const items = itemsOf(node);
    if (items.rest !== undefined || (node !== owner && node.unevaluatedItems !== undefined))
      return [["first", "Infinity"]];
    const claim: Claim = items.first.length > 0 ? [["first", String(items.first.length)]] : [];
    return node.contains === undefined ? claim : [...claim, ["matching", item(node.contains)]];
  });
  return [{ code: call(context, "unevaluatedItems", item(rest), claims), keywords: [] }];
}

function claimsOf(
  owner: SchemaObject,
  name: string,
  type: "object" | "array",
  context: Context,
  claimOf: (node: SchemaObject) => Claim,
): string {
  const claims = contributorsOf(owner, [], type, context).flatMap(({ node, when }) => {
    const claim = claimOf(node);
    if (claim.length === 0) return [];
    const tests = when.map((schema) => context.convert(schema, { name, within: [type] }).code);
    return record(tests.length > 0 ? [["when", list(tests)], ...claim] : claim);
  });
  return list(claims);
}

function contributorsOf(
  node: Schema | undefined,
  when: Schema[],
  type: "object" | "array",
  context: Context,
): Contributor[] {
  if (typeof node !== "object") return [];
  countStep(context);
  const below = (schema: Schema | undefined, ...tests: Schema[]): Contributor[] =>
    contributorsOf(schema, [...when, ...tests], type, context);
  const dependents =
    type === "object" ? [node.dependencies, node.dependentSchemas].flatMap((map) => Object.entries(map ?? {})) : [];
  return [
    { node, when },
    ...[targetOf(node, context), ...(node.allOf ?? [])].flatMap((member) => below(member)),
    ...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].flatMap((branch) => below(branch, branch)),
    ...(node.if === undefined
      ? []
      : [...below(node.if, node.if), ...below(node.then, node.if), ...below(node.else, { not: node.if })]),
    ...dependents.flatMap(([key, schema]) => (Array.isArray(schema) ? [] : below(schema, { required: [key] }))),
  ];
}
