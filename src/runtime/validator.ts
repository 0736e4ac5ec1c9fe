import { validate } from "@cfworker/json-schema";
import type { Subschema } from "../schema/policy/nodes.js";
import type { ListedSchema } from "./places.js";

export type OutputUnit = ReturnType<typeof validate>["errors"][number];
type ValidatorSchema = Parameters<typeof validate>[1];

/** The validator's errors for `value`: all of them, or only the first in each object and list. */
export function errorsOf(value: unknown, node: Subschema, schema: ListedSchema, all = false): OutputUnit[] {
  return validate(value, node as ValidatorSchema, "2020-12", schema.targets as Record<string, ValidatorSchema>, !all)
    .errors;
}
