import { isJsonObject } from "../../schema/json.js";
import { itemsOf } from "../../schema/subschemas.js";
import type { Json, JsonObject, Schema, SchemaObject } from "../../schema/types.js";
import type { BadCall } from "../types.js";
import { faultsOf } from "./faults.js";
import { sampleShape } from "./samples.js";
import { itemOf, shapesOf } from "./shapes.js";

/** A value inside the arguments. */
interface Slot {
  schema: Schema;
  field: string;
  name: string;
  /** The schemas on the way to it. One that recurs is not entered again. */
  outer: Schema[];
  isOptional?: boolean;
  /** A good value for it, where one is known. */
  known?: Json;
  /** The arguments of a call that is good but for this value. */
  fill(value: Json): JsonObject;
}

const MAX_SLOTS = 1000;

/** Calls that each have one thing wrong, those nearest the root first. `base` is a good call. */
export function deriveBadCalls(
  tool: string,
  root: Schema,
  base: JsonObject,
  allows: (args: Json) => boolean,
): BadCall[] {
  const calls = new Map<string, BadCall>();
  const slots: Slot[] = [
    { schema: root, field: "", name: "", outer: [], known: base, fill: (args) => args as JsonObject },
  ];
  for (const slot of slots) {
    const shapes = shapesOf(slot.schema, root);
    for (const shape of shapes) {
      const sampled = sampleShape(shape, slot.name, { root, variant: 0, fullLevels: 0, depth: slot.outer.length });
      const good = [sampled, ...(shapes.length === 1 ? [slot.known] : [])].find(
        (value) => value !== undefined && allows(slot.fill(value)),
      );
      if (good === undefined || good === null) continue;
      for (const { kind, values, key } of faultsOf(shape, good, slot.field === "")) {
        // Some clients send "" for a field that they leave out, and a server may allow for them.
        const sent = slot.isOptional ? values.filter((value) => value !== "") : values;
        const args = sent.map(slot.fill).find((candidate) => kind === "prototype-key" || !allows(candidate));
        const text = JSON.stringify(args);
        if (args && !calls.has(text))
          calls.set(text, { name: tool, arguments: args, kind, field: join(slot.field, key) });
      }
      const isNew = ({ schema }: Slot): boolean => !slot.outer.includes(schema);
      if (slots.length < MAX_SLOTS) slots.push(...slotsIn(slot, shape, good).filter(isNew));
    }
  }
  return [...calls.values()];
}

const join = (field: string, key = ""): string => [field, key].filter(Boolean).join(".");

function slotsIn(slot: Slot, shape: SchemaObject, good: Json): Slot[] {
  const outer = [...slot.outer, slot.schema];
  if (Array.isArray(good)) {
    return good.slice(0, itemsOf(shape).first.length + 1).map((known, index) => ({
      schema: itemOf(shape, index),
      field: `${slot.field}[${index}]`,
      name: slot.name,
      outer,
      known,
      fill: (value) => slot.fill(good.with(index, value)),
    }));
  }
  if (!isJsonObject(good)) return [];
  const rest = typeof shape.additionalProperties === "object" ? { sample: shape.additionalProperties } : {};
  return Object.entries({ ...rest, ...shape.properties }).map(([name, schema]) => ({
    schema,
    field: join(slot.field, name),
    name,
    outer,
    isOptional: !shape.required?.includes(name),
    known: Object.hasOwn(good, name) ? good[name] : undefined,
    fill: (value) => slot.fill({ ...good, [name]: value }),
  }));
}
