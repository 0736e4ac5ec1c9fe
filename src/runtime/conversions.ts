import { isJsonObject } from "../schema/json.js";
import { literalsOf, type SchemaNode } from "../schema/policy/nodes.js";
import type { Json } from "../schema/types.js";
import { stringProblem, unknownKeys } from "./hardening.js";
import type { ClientOptions } from "./options.js";
import { nodesAt, placeOfItem, placeOfKey, type ListedSchema, type Place } from "./places.js";
import { errorsOf } from "./validator.js";

/** What to put in place of a value that would be refused, or undefined to keep it. */
type Conversion = (value: Json, nodes: SchemaNode[]) => Json | undefined;

/** A copy of `given` with `convert` applied, and without the keys that `drops` picks. What would pass stays as it is. */
export function mend(
  given: Json,
  place: Place,
  schema: ListedSchema,
  convert: Conversion,
  drops?: (value: Json, place: Place) => boolean,
): Json {
  if (place.schemas.length === 0) return given;
  const mayConvert = typeof given !== "object" && isRefused(given, place, schema);
  const value = (mayConvert ? convert(given, nodesAt(place, given, schema).nodes) : undefined) ?? given;
  if (typeof value !== "object" || value === null) return value;

  const { nodes } = nodesAt(place, value, schema);
  if (!isJsonObject(value))
    return value.map((item, index) => mend(item, placeOfItem(place, nodes, index), schema, convert, drops));
  const entries = Object.entries(value).flatMap(([key, child]) => {
    const inner = placeOfKey(place, nodes, key);
    return drops?.(child, inner) ? [] : [[key, mend(child, inner, schema, convert, drops)] as const];
  });
  return Object.fromEntries(entries);
}

/** The arguments of a call that would be refused, as the client switches leave them. */
export function applySwitches(args: Json, root: Place, schema: ListedSchema, clients: ClientOptions): Json {
  const { nodes, listsKeys } = nodesAt(root, args, schema);
  const unknown = isJsonObject(args) ? unknownKeys(args, root, nodes, listsKeys, schema).unknown : [];
  const ignored = clients.ignoreKeys?.filter((key) => unknown.includes(key)) ?? [];
  const drops = (value: Json, place: Place) => {
    if (place.keys.length === 1 && ignored.some((key) => key === place.keys[0])) return true;
    const isAbsent = (value === null && clients.nullAsAbsent) || (value === "" && clients.emptyAsAbsent);
    return isAbsent === true && isRefused(value, place, schema);
  };
  if (args === null && clients.nullAsAbsent) return {};
  return mend(args, root, schema, clients.coerce ? parseLossless : () => undefined, drops);
}

function isRefused(value: Json, place: Place, schema: ListedSchema): boolean {
  if (place.schemas.length === 0) return false;
  if (place.schemas.every((node) => errorsOf(value, node, schema).length > 0)) return true;
  return (
    typeof value === "string" && stringProblem(value, place, nodesAt(place, value, schema).nodes, schema) !== undefined
  );
}

/** The number, boolean, list or object that a string spells, unless a number in it would change. */
export function parseLossless(text: Json, nodes: SchemaNode[]): Json | undefined {
  if (typeof text !== "string" || nodes.some((node) => node.type?.includes("string") && !literalsOf(node)))
    return undefined;
  try {
    const value = JSON.parse(text) as Json;
    const numbers: string[] = text.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.e+-]*/gi) ?? [];
    return typeof value !== "string" && numbers.every((number) => String(Number(number)) === number)
      ? value
      : undefined;
  } catch {
    return undefined;
  }
}

/** What a validator such as Zod may make of a value without losing anything, by `z.coerce` or `z.preprocess`. */
export function asValidatorMight(value: Json, nodes: SchemaNode[]): Json | undefined {
  const takes = (type: string) => nodes.some((node) => [node.type ?? []].flat().some((name) => name === type));
  if (typeof value !== "string") return takes("string") ? JSON.stringify(value) : undefined;
  const isSameWord = (word: Json) => typeof word === "string" && word.toLowerCase() === value.trim().toLowerCase();
  const word = nodes.flatMap((node) => literalsOf(node) ?? []).find(isSameWord);
  if (word !== undefined) return word;
  const isDate = /^\d{4}-\d\d-\d\d/.test(value) && nodes.some((node) => node.format === "date-time");
  if (isDate) return new Date(value).toJSON();
  if ((takes("number") || takes("integer")) && value.length <= 15 && /^-?\d+(?:\.\d+)?$/.test(value))
    return Number(value);
  const parsed = parseLossless(value, nodes);
  return takes("array") && !Array.isArray(parsed) ? [value] : parsed;
}
