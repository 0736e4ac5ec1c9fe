import type { ToolSchema } from "../../model/site.js";
import { getOwn } from "../../schema/json.js";
import type { Json, Pointer, Schema, SchemaObject } from "../../schema/types.js";
import type { At } from "../../syntax/parse.js";
import { pathKey, showPath } from "../usage.js";
import { readingOf } from "./ledger.js";
import type { ZodNode } from "./to-json.js";

export interface Disagreement {
  at: At;
  field: string;
  message: string;
}

const COMPOSED = ["$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties"];

const isPlain = (schema: Schema | Schema[] | undefined): schema is SchemaObject =>
  typeof schema === "object" && !Array.isArray(schema) && !COMPOSED.some((keyword) => keyword in schema);

const typesIn = ({ type = [] }: SchemaObject): string[] =>
  [type].flat().map((name) => (name === "integer" ? "number" : name));

const listed = (values: Json[]): string =>
  values
    .slice(0, 5)
    .map((value) => JSON.stringify(value))
    .join(", ");

function valuesDiffer(advertised: SchemaObject, enforced: SchemaObject): string | undefined {
  const [shown, held] = [typesIn(advertised), typesIn(enforced)];
  if (shown.length > 0 && held.length > 0 && !shown.some((type) => held.includes(type)))
    return `is advertised as ${shown.join(" or ")}, and the Zod takes ${held.join(" or ")}`;
  if (!advertised.enum || !enforced.enum) return undefined;
  const only = (these: Json[], those: Json[]): Json[] =>
    these.filter((value) => value !== null && !those.includes(value));
  const [refused, hidden] = [only(advertised.enum, enforced.enum), only(enforced.enum, advertised.enum)];
  if (refused.length > 0) return `is advertised with ${listed(refused)}, which the Zod refuses`;
  return hidden.length > 0 ? `takes ${listed(hidden)} in the Zod, which is not advertised` : undefined;
}

/** Where a hand-written JSON Schema and the Zod that the handler parses with are sure to differ. */
export function disagreementsOf(advertised: ToolSchema, enforced: ToolSchema, supplied: string[]): Disagreement[] {
  const nodes = readingOf(enforced.json)?.nodes;
  const found: Disagreement[] = [];
  const isExact = advertised.limitations.length === 0;

  function compareKey(
    shown: SchemaObject,
    { json, type }: ZodNode,
    key: string,
    field: ZodNode | undefined,
  ): string | undefined {
    if (!field) {
      // A field that refers back to its own object has no node.
      if (type.isPartial || json.additionalProperties || type.fields?.has(key)) return undefined;
      return `is advertised, and the Zod ${json.additionalProperties === false ? "refuses" : "drops"} it`;
    }
    if (getOwn(shown.properties, key) === undefined)
      return isExact && !shown.additionalProperties ? "is in the Zod, and is not advertised" : undefined;
    if (!isExact || field.type.kind === "unread" || field.type.kind === "any" || field.type.isConverted)
      return undefined;
    const [isShown, isHeld] = [shown, json].map(({ required = [] }) => required.includes(key));
    if (isShown === isHeld || (isShown && field.json.default !== undefined)) return undefined;
    return isHeld
      ? "is required by the Zod, and advertised as optional"
      : "is advertised as required, and optional in the Zod";
  }

  function compare(shown: Schema | Schema[] | undefined, pointer: Pointer): void {
    const node = nodes?.get(pathKey(pointer));
    if (!node || node.type.isConverted || !isPlain(shown) || !isPlain(node.json)) return;
    const note = (path: readonly string[], place: Pointer, message: string | undefined): void => {
      const field = showPath(path);
      if (message) found.push({ at: advertised.locate(place), field, message: `\`${field}\` ${message}.` });
    };
    if (pointer.length > 0) note(node.path, pointer, valuesDiffer(shown, node.json));
    compare(shown.items, [...pointer, "items"]);
    if (!shown.properties || !node.type.fields) return;
    for (const key of new Set([...Object.keys(shown.properties), ...node.type.fields.keys()])) {
      if (pointer.length === 0 && supplied.includes(key)) continue;
      const inner = [...pointer, "properties", key];
      note([...node.path, key], inner, compareKey(shown, node, key, nodes?.get(pathKey(inner))));
      compare(getOwn(shown.properties, key), inner);
    }
  }

  compare(advertised.json, []);
  return found;
}
