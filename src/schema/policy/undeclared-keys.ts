import { getOwn } from "../json.js";
import type { ArgumentPath, Json } from "../types.js";
import { LONGEST_DESCRIPTION, literalsOf, type Property, type SchemaNode, type Subschema } from "./nodes.js";

const MORE_KEYS =
  /(?<!\b(?:no|not|without) (?:\w+ )?)\b(?:(?:any|plus|and|accepts?|allows?|supports?) (?:other|additional|extra|further|custom)|arbitrary|type[- ]specific) (?:\w+ )?(?:keys|fields|properties)\b|\b(?:other|additional|extra) (?:keys|fields|properties) (?:are (?:allowed|accepted|passed|forwarded)|may|can|depend)/i;
const KEYED_BY_TYPE =
  /\b(?:key|field|property|object) (?:\w+ ){0,2}(?:that|named (?:after|by|for)|matching|matches|corresponding to) (?:the |its |this )?(?:\w+ )?["'`]?type\b/i;
const NAMED_KEY =
  /["'`](\w+)["'`] (?:key|field|property)\b|\b(?:key|field|property) ["'`](\w+)["'`]|[{,] ?["'](\w+)["'] ?:/g;
const KEY_LIST = /\b(?:keys|fields|properties)(?: are| include)?: ?((?:["'`]?\w+["'`]?, ?)+(?:and |or )?["'`]?\w+)/gi;
const QUOTED_WORD = /["'`](\w+)["'`]/g;

/** What suggests that an object takes keys that it does not declare, with the keys that it names. */
export interface Sign {
  source: "type" | "examples" | "description";
  keys: string[];
}

/** Whether an object seems to take keys that it does not declare. `group` is all that describes it. */
export function signOfUndeclaredKeys(
  group: readonly SchemaNode[],
  declared: ReadonlySet<string>,
  place: { path: ArgumentPath; description: string; property?: Property | undefined },
): Sign | undefined {
  const undeclared = (keys: string[]): string[] => [...new Set(keys)].filter((key) => !declared.has(key));

  const kinds = group.flatMap(kindsOf);
  const missing = undeclared(kinds);
  const namesKeys = kinds.some((kind) => kind !== "type" && declared.has(kind));
  if (missing.length > 0 && namesKeys && keysByKind(group, declared).length === 0)
    return { source: "type", keys: missing };

  const shown = undeclared(group.flatMap((node) => [node.default, ...(node.examples ?? [])]).flatMap(keysOfValue));
  if (shown.length > 0) return { source: "examples", keys: shown };

  const text = place.description.slice(0, LONGEST_DESCRIPTION);
  const isKeyedByType = declared.has("type") && KEYED_BY_TYPE.test(text) && (kinds.length === 0 || missing[0]);
  if (MORE_KEYS.test(text) || isKeyedByType) return { source: "description", keys: [] };

  const mentioned = undeclared(keysIn(ownPartOf(text, place.path.at(-1) ?? "")));
  // A description may speak of something nested or, where it names its own field as well, of the fields beside that.
  const siblings = place.property && mentioned.includes(place.property.name) ? place.property.siblings : undefined;
  const nested = mentioned.length > 0 ? JSON.stringify(group.map((node) => node.properties)) : "";
  const keys = mentioned.filter((key) => !nested.includes(`"${key}"`) && !getOwn(siblings, key));
  return keys.length > 0 ? { source: "description", keys } : undefined;
}

/**
 * The undeclared keys of a flat object such as `{ type: "emoji", emoji: "x" }`, where an enum gives every kind.
 * Kinds that each hold an object are blocks of a large API, whose schema leaves out more than their names.
 */
export function keysByKind(group: readonly SchemaNode[], declared: ReadonlySet<string>): string[] {
  const propertiesNamed = (key: string): Subschema[] => group.flatMap((node) => getOwn(node.properties, key) ?? []);
  const kinds = propertiesNamed("type")
    .flatMap((tag) => (typeof tag === "object" && literalsOf(tag)) || [])
    .filter((kind) => typeof kind === "string");
  const holders = kinds.filter((kind) => kind !== "type").flatMap(propertiesNamed);
  const isScalar = (schema: Subschema): boolean =>
    typeof schema === "object" &&
    [schema.type ?? "object"].flat().every((type) => type !== "object" && type !== "array");
  return holders.length > 0 && holders.every(isScalar) ? kinds.filter((kind) => !declared.has(kind)) : [];
}

function kindsOf(node: SchemaNode): string[] {
  const tag = getOwn(node.properties, "type");
  if (typeof tag !== "object") return [];
  const quoted = (): string[] => [...(tag.description ?? "").matchAll(QUOTED_WORD)].map((match) => match[1] ?? "");
  return literalsOf(tag)?.filter((value) => typeof value === "string") ?? quoted();
}

/** An example of a whole call, as in `{ "title": "a", "data": { … } }`, shows an object's keys only under its own. */
function ownPartOf(text: string, name: string): string {
  const marker = `"${name}":`;
  const [before = "", ...examples] = text.split(marker);
  if (examples.length === 0 || !before.includes("{")) return text;
  const valueIn = (rest: string): string => {
    let depth = 0;
    const end = rest.split("").findIndex((char) => (char === "{" ? ++depth : char === "}" ? --depth : 1) <= 0);
    return rest.slice(0, end);
  };
  return [before.slice(0, before.indexOf("{")), ...examples.map(valueIn)].join("\n");
}

function keysIn(text: string): string[] {
  const single = [...text.matchAll(NAMED_KEY)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  const listed = [...text.matchAll(KEY_LIST)].flatMap((match) => match[1]?.match(/\w+/g) ?? []);
  return [...single, ...listed.filter((word) => !["and", "or", "etc"].includes(word))];
}

function keysOfValue(value: Json | undefined): string[] {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? Object.keys(value) : [];
}
