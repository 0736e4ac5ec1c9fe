import { getOwn } from "../../schema/json.js";
import { resolveRef } from "../../schema/refs.js";
import { itemsOf } from "../../schema/subschemas.js";
import type { Schema, SchemaObject, TypeName } from "../../schema/types.js";

const MAX_SHAPES = 40;
const MAX_DEPTH = 12;

/**
 * The forms that a value can take: one for each branch of a union and each type of a list, with references and `allOf`
 * merged in. It is only a guide. The validator has the last word on every call that is built from it.
 */
export function shapesOf(schema: Schema, root: Schema, depth = 0): SchemaObject[] {
  if (schema === false || depth > MAX_DEPTH) return [];
  if (schema === true) return [{}];
  const { $ref, allOf = [], anyOf, oneOf, type, ...own } = schema;
  const inner = (part: Schema): SchemaObject[] => shapesOf(part, root, depth + 1);
  const choices = [
    ...($ref === undefined ? [] : [inner(resolveRef(root, $ref) ?? true)]),
    ...allOf.map(inner),
    ...[anyOf, oneOf].flatMap((branches) => (branches ? [branches.flatMap(inner)] : [])),
  ];
  let shapes: SchemaObject[] = type === undefined ? [own] : [type].flat().map((name) => ({ ...own, type: name }));
  for (const parts of choices) {
    shapes = shapes.flatMap((shape) => parts.flatMap((part) => merge(shape, part))).slice(0, MAX_SHAPES);
  }
  return shapes.toSorted((a, b) => Number(a.type === "null") - Number(b.type === "null"));
}

function merge(a: SchemaObject, b: SchemaObject): SchemaObject[] {
  const types = new Set([a.type, b.type].filter(Boolean));
  if (types.has("integer")) types.delete("number");
  if (types.size > 1) return [];
  const merged: SchemaObject = { ...b, ...a, type: [...types][0] };
  if (a.required && b.required) merged.required = [...new Set([...a.required, ...b.required])];
  if (a.properties && b.properties) {
    const both = (key: string): Schema => ({ allOf: [a, b].map((one) => getOwn(one.properties, key) ?? true) });
    merged.properties = Object.fromEntries(
      Object.keys({ ...a.properties, ...b.properties }).map((key) => [key, both(key)]),
    );
  }
  return [merged];
}

export function typeOfShape(shape: SchemaObject): TypeName | undefined {
  if (shape.type) return shape.type as TypeName;
  if (shape.properties || shape.required) return "object";
  if (shape.items || shape.prefixItems) return "array";
  return (shape.minimum ?? shape.maximum) === undefined ? undefined : "number";
}

export function propertyOf(shape: SchemaObject, key: string): Schema {
  return getOwn(shape.properties, key) ?? (shape.additionalProperties || true);
}

export function itemOf(shape: SchemaObject, index: number): Schema {
  const { first, rest } = itemsOf(shape);
  return first[index] ?? rest ?? true;
}
