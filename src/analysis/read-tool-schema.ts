import type { Machine } from "../source/interpreter/machine.js";
import { readJsonSchema, type SchemaReading, type SchemaSource } from "./read-schema.js";

/** Reads what a tool advertises as its schema, whatever that is written in. */
export function readToolSchema(m: Machine, source: SchemaSource): SchemaReading {
  return readJsonSchema(m, source);
}
