import type { Machine } from "../interpret/machine.js";
import { readJsonSchema, type SchemaReading, type SchemaSource } from "./read-schema.js";
import { isZodShape, isZodValue } from "./zod/calls.js";
import { jsonBehind, zodBehind } from "./zod/converted.js";
import { readZodSchema } from "./zod/read.js";

/** Reads what a tool advertises as its schema, whatever that is written in. */
export function readToolSchema(m: Machine, source: SchemaSource): SchemaReading {
  const { value, at, isMap } = source;
  const slot = { value, at: at.node.type === "ObjectProperty" ? { ...at, node: at.node.value } : at };
  if (isMap && isZodShape(value)) return { schema: readZodSchema(m, slot, source) };
  const zod = isZodValue(value) ? slot : zodBehind(value);
  if (zod) return { schema: readZodSchema(m, zod, { ...source, isMap: false }) };
  const json = jsonBehind(value);
  return json ? readToolSchema(m, { ...source, value: json.value, isMap: false }) : readJsonSchema(m, source);
}
