import type { Tool } from "../model/site.js";
import type { Schema } from "../schema/types.js";
import { eventsOf, type Event } from "../source/events.js";
import { typeOfOperands } from "./own-checks.js";
import { escapesOf, pathKey, readsOf } from "./usage.js";

const SAYS_NOTHING_MORE = new Set(["type", "description", "title", "default", "examples"]);

/** Whether the handler asks `typeof` for the very type that is all the schema says of a property. */
function isTypeTested(key: string, schema: Schema, events: Event[]): boolean {
  if (typeof schema !== "object" || !Object.keys(schema).every((word) => SAYS_NOTHING_MORE.has(word))) return false;
  return eventsOf(events, "compare").some(
    ({ subject, other, logging }) =>
      !logging &&
      other !== "object" &&
      other === schema.type &&
      typeOfOperands(subject).some(({ path }) => pathKey(path) === pathKey([key])),
  );
}

/** Why a tool with no validator is still out of reach of a bad value, if it is. */
export function harmlessnessOf({ schema, trace }: Tool): "no-arguments" | "checked-by-hand" | undefined {
  if (!trace || trace.cutShort || typeof schema?.json !== "object" || schema.gaps.length > 0) return undefined;
  const { properties = {}, allOf, anyOf, oneOf, $ref } = schema.json;
  const isDeclared = ([key]: readonly string[]): boolean => key !== undefined && Object.hasOwn(properties, key);
  const uses = [...readsOf(trace), ...escapesOf(trace)];
  if (allOf || anyOf || oneOf || $ref || !uses.every(({ input }) => isDeclared(input.path))) return undefined;
  const declared = Object.entries(properties);
  if (declared.length === 0) return "no-arguments";
  return declared.every(([key, node]) => isTypeTested(key, node, trace.events)) ? "checked-by-hand" : undefined;
}
