import { getOwn, isJsonObject } from "../schema/json.js";
import { compilePattern } from "../schema/patterns.js";
import { isFilePathAt, isInterpolatedAt, policyAt } from "../schema/policy/allowances.js";
import { FILE_PATH, isOfForm, type Form } from "../schema/policy/id-forms.js";
import { idFormFor, isIdName } from "../schema/policy/ids.js";
import { hasForm, keysNamedBy, literalsOf, type SchemaNode } from "../schema/policy/nodes.js";
import { keysByKind, signOfUndeclaredKeys } from "../schema/policy/undeclared-keys.js";
import type { Json, JsonObject } from "../schema/types.js";
import { nodesAt, patternPropertyOf, placeOfItem, placeOfKey, type ListedSchema, type Place } from "./places.js";
import type { Problem } from "./problems.js";

export const MOST_PROBLEMS = 20;

/** Adds to `problems` what the validator does not look for: undeclared keys, malformed IDs and the like. */
export function findWeaknesses(value: Json, place: Place, schema: ListedSchema, problems: Problem[]): void {
  const hasRules = typeof value === "string" || (typeof value === "object" && value !== null);
  if (!hasRules || place.schemas.length === 0 || problems.length >= MOST_PROBLEMS) return;
  const { nodes, listsKeys } = nodesAt(place, value, schema);
  if (typeof value === "string") {
    const problem = stringProblem(value, place, nodes, schema);
    if (problem) problems.push(problem);
  } else if (Array.isArray(value)) {
    const isSet =
      nodes.some((node) => schema.sets.has(node)) && nodes.every((node) => !node.items || schema.sets.has(node));
    if (isSet && new Set(value.map((item) => JSON.stringify(item, withSortedKeys))).size < value.length) {
      problems.push({ keys: place.keys, kind: "uniqueItems", message: "must not hold an item twice" });
    }
    for (const [index, item] of value.entries()) {
      findWeaknesses(item, placeOfItem(place, nodes, index), schema, problems);
    }
  } else {
    const { unknown, allowed } = unknownKeys(value, place, nodes, listsKeys, schema);
    for (const [index, key] of unknown.slice(0, MOST_PROBLEMS).entries()) {
      const message = index > 0 ? "unknown key" : `unknown key (allowed: ${allowed.join(", ") || "none"})`;
      problems.push({ keys: [...place.keys, key], kind: "unknown-key", message });
    }
    for (const [key, child] of Object.entries(value))
      findWeaknesses(child, placeOfKey(place, nodes, key), schema, problems);
  }
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** The keys that an object may not have. An object that lists its keys is closed, unless something says otherwise. */
export function unknownKeys(
  value: JsonObject,
  { path, lists, property }: Place,
  nodes: SchemaNode[],
  listsKeys: boolean,
  { policy }: ListedSchema,
): { unknown: string[]; allowed: string[] } {
  const none = { unknown: [], allowed: [] };
  if (Object.keys(value).every((key) => getOwn(nodes[0]?.properties, key))) return none;
  const declared = new Set(nodes.flatMap(keysNamedBy));
  const isUndeclared = (key: string) => !declared.has(key) && !nodes.some((node) => patternPropertyOf(node, key));
  const undeclared = Object.keys(value).filter(isUndeclared);
  if (undeclared.length === 0) return none;

  const local = { open: policy.without?.includes("open-object"), isEmpty: false, extraKeys: [] as string[] };
  // @option open extraKeys emptyObjects
  Object.assign(local, policyAt(policy, path));
  const { open, isEmpty, extraKeys } = local;
  const saysOpen = (node: SchemaNode) => node.additionalProperties || node.unevaluatedProperties || literalsOf(node);
  if (open || nodes.some(saysOpen) || !(listsKeys || isEmpty || path.length === 0)) return none;
  if (!nodes.some((node) => node.additionalProperties === false)) {
    if (declared.size === 0 && nodes.some((node) => node.propertyNames ?? node.minProperties)) return none;
    const description = descriptionOf([...lists, ...nodes]);
    if (path.length > 0 && signOfUndeclaredKeys(nodes, declared, { path, description, property })) return none;
    if (path.length > 0) extraKeys.push(...keysByKind(nodes, declared));
  }
  return { unknown: undeclared.filter((key) => !extraKeys.includes(key)), allowed: [...declared] };
}

export function stringProblem(
  text: string,
  place: Place,
  nodes: SchemaNode[],
  schema: ListedSchema,
): Problem | undefined {
  const { keys, property } = place;
  const { policy } = schema;
  const strings = nodes.filter((node) => node.type?.includes("string"));
  const failsPattern = (node: SchemaNode) => {
    const pattern = schema.patterns.get(node);
    // Zod lists a pattern without its flags.
    return (
      pattern && !pattern.test(text) && !(policy.validates && new RegExp(pattern, `${pattern.flags}ims`).test(text))
    );
  };
  if (strings.length > 0 && strings.every(failsPattern))
    return { keys, kind: "pattern", message: "does not match its pattern" };

  // A declared limit, which the validator applies, takes the place of the form's own.
  const hasLimit = nodes.some((node) => node.maxLength !== undefined);
  const fits = (form: Form) => isOfForm(form, text, hasLimit ? Infinity : undefined);
  // @option filePaths
  if (isFilePathAt(policy, place.path) && !nodes.some(literalsOf) && text !== "" && !fits(FILE_PATH)) {
    return { keys, kind: "path", message: FILE_PATH.message };
  }
  if (!property || strings.length === 0 || policy.without?.includes("loose-id")) return undefined;
  // @option ids
  const configured = policy.idPattern?.(property.path);
  // @option ids
  if (configured !== undefined) {
    const fails = configured !== false && compilePattern(configured)?.test(text) === false;
    return fails ? { keys, kind: "id", message: `must match ${configured}` } : undefined;
  }
  if (!isIdName(property.name) || nodes.some(hasForm)) return undefined;
  const all = [...place.lists, ...nodes];
  const id = idFormFor({
    ...property,
    // @option interpolated
    isInterpolated: isInterpolatedAt(policy, place.path),
    description: descriptionOf(all),
    examples: all.flatMap((node) => [...(node.examples ?? []), node.default ?? null]),
  });
  if (!id || (text === "" ? id.allowsEmpty : fits(id.form))) return undefined;
  return { keys, kind: "id", message: id.form.message };
}

function descriptionOf(nodes: SchemaNode[]): string {
  return nodes
    .map((node) => node.description)
    .filter(Boolean)
    .join("\n");
}
