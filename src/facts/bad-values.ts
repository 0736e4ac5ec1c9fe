import { showPath } from "../schema/paths.js";
import { ANY, type ArgumentPath, type Json, type Schema, type SchemaObject } from "../schema/types.js";

/** Something that a schema says of an argument, with values that break it. Without any, it cannot be tried. */
export interface Demand {
  /** As a sentence names it: "the `maximum` of `limit`". */
  name: string;
  values: Json[];
  /** Set where it is said of the argument itself, and not of its items. */
  keyword?: string;
  isOfItemType?: boolean;
}

const ANNOTATION = /^(?:title|description|default|examples|deprecated|readOnly|writeOnly|\$comment|x-.*)$/;
const LONGEST_SAMPLE = 10_000;
const JUNK = "no such value: ../<\n";

/** The values are truthy, since `if (value)` is how code asks whether an argument was sent. */
export function wrongTypesFor({ type, enum: listed }: SchemaObject): Json[] {
  const types: string[] = [type ?? []].flat();
  if (types.length === 0 && !listed) return [];
  if (!types.includes("string")) return [`1; ${JUNK}`];
  const isNumeric = types.includes("number") || types.includes("integer");
  return [
    ...(isNumeric ? [] : [12_345]),
    ...(types.includes("object") || (listed && !isNumeric) ? [] : [{ not: "text" }]),
  ];
}

function valuesAgainst(keyword: string, limit: unknown): Json[] {
  if (/^(?:enum|const|pattern|format)$/.test(keyword)) return [JUNK];
  if (typeof limit !== "number") return [];
  if (keyword === "minimum") return [limit - 1];
  if (keyword === "maximum") return [limit + 1];
  if (keyword === "exclusiveMinimum" || keyword === "exclusiveMaximum") return [limit];
  if (keyword === "minLength" && limit > 0 && limit <= LONGEST_SAMPLE) return ["x".repeat(limit - 1)];
  if (keyword === "maxLength" && limit >= 0 && limit <= LONGEST_SAMPLE) return ["x".repeat(limit + 1)];
  return keyword === "minItems" && limit === 1 ? [[]] : [];
}

/** All that a schema asks of the argument at `path`, beyond that argument's own type. */
export function demandsOf(schema: Schema, path: ArgumentPath): Demand[] {
  if (typeof schema !== "object") return [];
  const subject = `\`${showPath(path)}\``;
  return Object.entries(schema).flatMap(([keyword, value]): Demand[] => {
    if (ANNOTATION.test(keyword) || (keyword === "additionalProperties" && value === true)) return [];
    if (keyword === "type") return value === "integer" ? [{ name: `that ${subject} is whole`, values: [1.5] }] : [];
    const { items } = schema;
    if (keyword !== "items" || typeof items !== "object" || Array.isArray(items))
      return [{ name: `the \`${keyword}\` of ${subject}`, values: valuesAgainst(keyword, value), keyword }];
    const wrong = wrongTypesFor(items);
    const ofType: Demand = { name: `the type of the items of ${subject}`, values: wrong, isOfItemType: true };
    return [...(wrong.length > 0 ? [ofType] : []), ...demandsOf(items, [...path, ANY])].map(
      ({ name, values, isOfItemType }) => ({
        name,
        isOfItemType,
        values: values.map((item) => [item]),
      }),
    );
  });
}
