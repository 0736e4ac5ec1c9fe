import { placeOf } from "../../facts/json-of.js";
import type { Invocation } from "../../interpret/machine.js";
import { is, ownValue, type ObjectValue } from "../../interpret/values.js";
import type { Declared } from "./site.js";

/** What is called, as its path from a package: `ai.tool`. */
export const calleeOf = (call: Invocation | undefined): string =>
  (is(call?.callee, "opaque") && call.callee.name?.replace(/^npm:|@[\d^~][\d.]*/g, "")) || "";

/** Reads a tool from an object of options, given the keys that its schema and its handler may be under. */
export function declaredBy(
  framework: string,
  options: ObjectValue,
  schemaKeys: string[],
  handlerKey: string,
): Declared {
  const schemaKey = schemaKeys.find((key) => options.props.has(key)) ?? "";
  return {
    framework,
    at: placeOf(options, "name"),
    name: ownValue(options, "name"),
    description: ownValue(options, "description"),
    schema: ownValue(options, schemaKey),
    schemaAt: placeOf(options, schemaKey),
    handler: ownValue(options, handlerKey),
  };
}
