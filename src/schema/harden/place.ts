import type { Property } from "../policy/nodes.js";
import { getOwn } from "../json.js";
import { compilePattern } from "../patterns.js";
import { ANY, type ArgumentPath, type Json, type Pointer, type Schema, type SchemaObject } from "../types.js";
import { childPointer } from "./document.js";

/** Where a node is, and what its surroundings say about its value. */
export interface Place {
  pointer: Pointer;
  path: ArgumentPath;
  /** Other schemas that can describe the same value. */
  peers: readonly Schema[];
  /** Whether the node is one part of a composition, whose top decides which keys the value may have. */
  isPart: boolean;
  /** Whether the node is in a branch of a composition, at any depth. */
  inBranch: boolean;
  /** Whether an enclosing value already refuses prototype keys. */
  isGuarded: boolean;
  /** The property that holds the value or a list of such values, unless its strings have been dealt with. */
  property?: Property | undefined;
  description: string;
  examples: readonly Json[];
}

export const ROOT: Place = {
  pointer: [],
  path: [],
  peers: [],
  isPart: false,
  inBranch: false,
  isGuarded: false,
  property: undefined,
  description: "",
  examples: [],
};

const ITEM_KEYWORDS = new Set(["items", "prefixItems", "additionalItems", "unevaluatedItems"]);
const VALUE_KEYWORDS = new Set(["properties", "patternProperties", "additionalProperties", "unevaluatedProperties"]);

export function withAnnotations(place: Place, node: SchemaObject): Place {
  const { description = "" } = node;
  if (!description && !node.examples && node.default === undefined) return place;
  return {
    ...place,
    description:
      place.description && description ? `${place.description}\n${description}` : place.description || description,
    examples: [...place.examples, ...(node.examples ?? []), ...(node.default === undefined ? [] : [node.default])],
  };
}

/** The place of a subschema of `node`. `group` is all that can describe the value of `node`. */
export function placeOfChild(
  place: Place,
  node: SchemaObject,
  group: readonly SchemaObject[],
  keyword: string,
  key?: string,
): Place {
  const pointer = childPointer(place.pointer, keyword, key);
  if (ITEM_KEYWORDS.has(keyword)) {
    const others = group.filter((other) => other !== node);
    const peers = others.flatMap((other) => [other.items ?? [], other.prefixItems ?? [], other.contains ?? []].flat());
    if (node.contains) peers.push(node.contains);
    const property = place.property && { ...place.property, optional: false };
    return { ...place, pointer, path: [...place.path, ANY], peers, isPart: false, property };
  }
  if (!VALUE_KEYWORDS.has(keyword)) return { ...place, pointer, peers: group, isPart: true, inBranch: true };

  const name = keyword === "properties" ? key : undefined;
  const path = [...place.path, name ?? ANY];
  const rivals = node.patternProperties ? group : group.filter((other) => other !== node);
  const peers = rivals.flatMap((other) => {
    const isOwn = other === node;
    const declared = name === undefined ? undefined : getOwn(other.properties, name);
    const patterned = Object.entries(other.patternProperties ?? {}).filter(([pattern]) => !isOwn || pattern !== key);
    if (name !== undefined) {
      const matching = patterned.filter(([pattern]) => matches(pattern, name)).map(([, schema]) => schema);
      return isOwn ? matching : [...matching, declared ?? (other.additionalProperties || true)];
    }
    if (isOwn && keyword !== "patternProperties") return [];
    const named = Object.entries(other.properties ?? {}).filter(([each]) => key === undefined || matches(key, each));
    return [...named, ...patterned].map(([, schema]) => schema).concat(isOwn ? [] : other.additionalProperties || []);
  });
  const property =
    name === undefined
      ? undefined
      : { name, path, optional: !node.required?.includes(name), siblings: node.properties };
  const described = peers.filter((peer) => typeof peer === "object");
  const { inBranch, isGuarded } = place;
  return {
    pointer,
    path,
    peers: described,
    isPart: false,
    inBranch,
    isGuarded,
    property,
    description: "",
    examples: [],
  };
}

export function matches(pattern: string, key: string): boolean {
  return compilePattern(pattern)?.test(key) === true;
}
