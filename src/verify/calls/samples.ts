import { itemsOf } from "../../schema/subschemas.js";
import type { Json, JsonObject, Schema, SchemaObject } from "../../schema/types.js";
import { itemOf, propertyOf, shapesOf, typeOfShape } from "./shapes.js";
import { sampleString } from "./strings.js";

interface Sampling {
  root: Schema;
  /** Picks among branches, enum values, bounds and texts. */
  variant: number;
  /** How many levels of objects get their optional keys too. */
  fullLevels: number;
  depth?: number;
}

const MAX_DEPTH = 12;
const MAX_ITEMS = 1000;
/** A larger maximum is not tried, as it may be a count of things to make or of seconds to wait. */
const LARGEST_GOOD_NUMBER = 100;

/** A value that is meant to fit the schema. `name` is its key. */
export function sample(schema: Schema, name: string, sampling: Sampling): Json {
  const shapes = shapesOf(schema, sampling.root);
  const shape = shapes[sampling.variant % shapes.length];
  return shape && (sampling.depth ?? 0) < MAX_DEPTH ? sampleShape(shape, name, sampling) : null;
}

export function sampleShape(shape: SchemaObject, name: string, sampling: Sampling): Json {
  const { variant } = sampling;
  if (shape.const !== undefined) return shape.const;
  if (shape.enum) return shape.enum[variant % shape.enum.length] ?? null;
  switch (typeOfShape(shape)) {
    case "null":
      return null;
    case "boolean":
      return variant % 2 === 1;
    case "integer":
    case "number":
      return sampleNumber(shape, variant);
    case "array":
      return sampleItems(shape, name, sampling);
    case "object":
      return sampleObject(shape, sampling);
    default:
      return sampleString(shape, name, variant);
  }
}

function sampleItems(shape: SchemaObject, name: string, sampling: Sampling): Json[] {
  const { variant, depth = 0 } = sampling;
  const wanted = Math.max(shape.minItems ?? 0, itemsOf(shape).first.length, depth < 6 ? 1 : 0);
  const length = Math.min(wanted, shape.maxItems ?? MAX_ITEMS, MAX_ITEMS);
  return Array.from({ length }, (_, index) =>
    sample(itemOf(shape, index), name, { ...sampling, variant: variant + index, depth: depth + 1 }),
  );
}

function sampleObject(shape: SchemaObject, sampling: Sampling): JsonObject {
  const { fullLevels, depth = 0 } = sampling;
  const declared = Object.keys(shape.properties ?? {}).filter((key) => shape.properties![key] !== false);
  const keys = new Set([...(fullLevels > 0 ? declared : []), ...(shape.required ?? [])]);
  const isFreeForm = declared.length === 0 && shape.additionalProperties !== false && !shape.propertyNames;
  const spare = [...declared, ...(isFreeForm ? ["sample", "other"] : [])];
  const wanted = Math.max(shape.minProperties ?? 0, isFreeForm && fullLevels > 0 && depth > 0 ? 1 : 0);
  for (const key of spare) if (keys.size < wanted) keys.add(key);
  const inner = { ...sampling, fullLevels: fullLevels - 1, depth: depth + 1 };
  return Object.fromEntries([...keys].map((key) => [key, sample(propertyOf(shape, key), key, inner)]));
}

/** A small number first, then the bounds themselves. */
function sampleNumber(shape: SchemaObject, variant: number): number {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = shape;
  const step = shape.multipleOf ?? 1;
  const [low, high] = [Math.max(minimum, exclusiveMinimum), Math.min(maximum, exclusiveMaximum)];
  const fits = (value: number): boolean =>
    value >= minimum && value <= maximum && value > exclusiveMinimum && value < exclusiveMaximum;
  const edges = [minimum, maximum].filter((edge) => Math.abs(edge) <= LARGEST_GOOD_NUMBER && edge % step === 0);
  const preferred = [step, ...edges, 2 * step];
  const inside = [(Math.floor(low / step) + 1) * step, (Math.ceil(high / step) - 1) * step, (low + high) / 2];
  return [preferred[variant % preferred.length]!, step, ...inside].find(fits) ?? step;
}
