import { getOwn } from "../json.js";
import type { Schema, SchemaObject } from "../types.js";
import { keysNamedBy } from "../policy/nodes.js";
import type { Composition } from "./composition.js";
import { matches, type Place } from "./place.js";
import type { LocalPolicy } from "../policy/allowances.js";
import { keysByKind, signOfUndeclaredKeys, type Sign } from "../policy/undeclared-keys.js";
import { someOf } from "../wording.js";

export interface Closing {
  /** Keys and patterns that other nodes declare, which must be listed beside `additionalProperties: false`. */
  keys: string[];
  patterns: string[];
  /** Keys that no node declares and the values of `type` name. */
  implied: string[];
}

/** How to make `node` strict, or the reason to report for leaving it open, or undefined where nothing is to do. */
export function planClosing(
  node: SchemaObject,
  place: Place,
  group: readonly SchemaObject[],
  composition: Composition,
  { isEmpty }: LocalPolicy,
): Closing | string | undefined {
  const isRoot = place.path.length === 0;
  const isFreeForm = (other: Schema): boolean =>
    typeof other === "object" && other.type !== undefined && !composition.listsKeys(other);
  const saysOpen = (other: SchemaObject): boolean =>
    Boolean(other.additionalProperties || other.unevaluatedProperties) ||
    other["x-unenforced"]?.includes("$ref") === true ||
    (other.$ref !== undefined && !composition.resolve(other));

  // Listing keys beside `unevaluatedProperties` would mark them as evaluated.
  if ((node.additionalProperties ?? node.unevaluatedProperties) !== undefined || group.some(saysOpen)) return undefined;
  if (!isRoot && ((!isEmpty && !composition.listsKeys(node)) || (place.inBranch && place.peers.some(isFreeForm))))
    return undefined;

  const declared = new Set<string>();
  const patterns = new Set<string>();
  for (const other of group) {
    for (const key of keysNamedBy(other)) declared.add(key);
    for (const pattern in other.patternProperties) patterns.add(pattern);
  }
  if (declared.size === 0 && (node.propertyNames !== undefined || node.minProperties)) return undefined;
  const sign = isRoot ? undefined : signOfUndeclaredKeys(group, declared, place);
  if (sign) return describeSign(sign);
  return {
    keys: [...declared].filter((key) => getOwn(node.properties, key) === undefined),
    patterns: [...patterns].filter((pattern) => getOwn(node.patternProperties, pattern) === undefined),
    implied: isRoot ? [] : keysByKind(group, declared),
  };
}

const SAYS = { type: "its `type` values name", examples: "its examples have", description: "its description names" };

function describeSign({ source, keys }: Sign): string {
  if (keys.length === 0) return "its description allows keys that it does not declare";
  return `${SAYS[source]} keys that it does not declare: ${someOf(keys, 5)}`;
}

export function close(node: SchemaObject, { keys, patterns }: Closing): SchemaObject {
  const closed: SchemaObject = Object.assign({}, withProperties(node, keys, true));
  closed.additionalProperties = false;
  if (patterns.length > 0) {
    closed.patternProperties = { ...node.patternProperties, ...Object.fromEntries(patterns.map((key) => [key, true])) };
  }
  return closed;
}

/** Lets in the aliases and undeclared keys that the handler reads. Gives `node` itself where there are none. */
export function admitKeys(
  node: SchemaObject,
  local: LocalPolicy,
  group: readonly SchemaObject[],
  anything: Schema,
): SchemaObject {
  let result = node;
  const isUndeclared = (key: string): boolean => getOwn(result.properties, key) === undefined;
  for (const { key, alias } of local.aliases) {
    const schema = getOwn(node.properties, key);
    if (schema !== undefined && isUndeclared(alias)) result = withProperties(result, [alias], schema);
  }
  for (const key of node.required ?? []) {
    const aliases = local.aliases.filter((entry) => entry.key === key && entry.alias !== key);
    if (aliases.length > 0) result = requireOneOf(result, key, [...new Set(aliases.map((entry) => entry.alias))]);
  }
  if ((node.additionalProperties ?? node.unevaluatedProperties) !== false) return result;

  const isDeclaredElsewhere = (key: string): boolean => group.some((other) => keysNamedBy(other).includes(key));
  const aliases = local.aliases.filter((entry) => isDeclaredElsewhere(entry.key)).map((entry) => entry.alias);
  const patterns = Object.keys(node.patternProperties ?? {});
  const extra = [...aliases, ...local.extraKeys].filter(
    (key) => isUndeclared(key) && !patterns.some((pattern) => matches(pattern, key)),
  );
  return withProperties(result, extra, anything);
}

function withProperties(node: SchemaObject, keys: string[], schema: Schema): SchemaObject {
  if (keys.length === 0) return node;
  return { ...node, properties: { ...node.properties, ...Object.fromEntries(keys.map((key) => [key, schema])) } };
}

function requireOneOf(node: SchemaObject, key: string, aliases: string[]): SchemaObject {
  const required = (node.required ?? []).filter((other) => other !== key);
  return alsoAnyOf(
    { ...node, required },
    [key, ...aliases].map((name) => ({ required: [name] })),
  );
}

export function alsoAnyOf(node: SchemaObject, anyOf: Schema[]): SchemaObject {
  return node.anyOf ? { ...node, allOf: [...(node.allOf ?? []), { anyOf }] } : { ...node, anyOf };
}
