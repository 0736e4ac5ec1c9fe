import type { Remark } from "../../model/site.js";
import { sourceOf, zodNodeAt, type ToolSchema } from "../../model/tool-schema.js";
import type { ZodNode } from "../../model/zod.js";
import { getOwn } from "../../schema/json.js";
import type { Json, Pointer, Schema, SchemaObject } from "../../schema/types.js";
import { showPath } from "../../schema/paths.js";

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

/** An optional `z.unknown()` in a strict object asks nothing of callers. It only lets a key through. */
const isOnlyAllowed = (parent: SchemaObject, key: string, { kind }: ZodNode): boolean =>
  kind === "any" && parent.additionalProperties === false && !parent.required?.includes(key);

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
export function disagreementsOf(advertised: ToolSchema, enforced: ToolSchema, supplied: string[]): Remark[] {
  const found: Remark[] = [];
  const isExact = advertised.limitations.length === 0;

  function compareKey(
    shown: SchemaObject,
    { json, isPartial, keys }: ZodNode,
    key: string,
    field: ZodNode | undefined,
  ): string | undefined {
    if (!field) {
      // A field that refers back to its own object has no node.
      if (isPartial || json.additionalProperties || keys?.includes(key)) return undefined;
      return `is advertised, and the Zod ${json.additionalProperties === false ? "refuses" : "drops"} it`;
    }
    if (getOwn(shown.properties, key) === undefined)
      return isExact && !shown.additionalProperties && !isOnlyAllowed(json, key, field)
        ? "is in the Zod, and is not advertised"
        : undefined;
    if (!isExact || field.kind === "unread" || field.kind === "any" || field.isConverted) return undefined;
    const [isShown, isHeld] = [shown, json].map(({ required = [] }) => required.includes(key));
    if (isShown === isHeld || (isShown && field.json.default !== undefined)) return undefined;
    return isHeld
      ? "is required by the Zod, and advertised as optional"
      : "is advertised as required, and optional in the Zod";
  }

  function compare(shown: Schema | Schema[] | undefined, pointer: Pointer): void {
    const node = zodNodeAt(enforced, pointer);
    if (!node || node.isConverted || !isPlain(shown) || !isPlain(node.json)) return;
    const note = (path: readonly string[], place: Pointer, message: string | undefined): void => {
      const field = showPath(path);
      if (message) found.push({ at: sourceOf(advertised, place), field, message: `\`${field}\` ${message}.` });
    };
    if (pointer.length > 0) note(node.path, pointer, valuesDiffer(shown, node.json));
    compare(shown.items, [...pointer, "items"]);
    if (!shown.properties || !node.keys) return;
    for (const key of new Set([...Object.keys(shown.properties), ...node.keys])) {
      if (pointer.length === 0 && supplied.includes(key)) continue;
      const inner = [...pointer, "properties", key];
      note([...node.path, key], inner, compareKey(shown, node, key, zodNodeAt(enforced, inner)));
      compare(getOwn(shown.properties, key), inner);
    }
  }

  compare(advertised.json, []);
  return found;
}
