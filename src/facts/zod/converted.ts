import { isCall } from "../../syntax/ast.js";
import { heldIn } from "../../interpret/provenance.js";
import { is, optionsOf, ownValue, present, type Opaque, type Value } from "../../interpret/values.js";
import { nameOf } from "../steps.js";
import { isZodValue, memberOf, stepOf, type Slot } from "./calls.js";

const TO_JSON_SCHEMA = /^zod-to-json-schema|\.(?:toJSONSchema|toJsonSchemaCompat|zodToJsonSchema)\d*$/;
const FROM_JSON_SCHEMA = /\.(?:from(?:JSON|Json)Schema|jsonSchemaAdapter)\d*$/;
/** The AI SDK's wrappers, which hold the JSON Schema as `jsonSchema`. */
const AI_WRAPPER = /^(?:ai|@ai-sdk\/[\w-]+)\.(?:as|zod)Schema$/;
const COPIES = /^(?:structuredClone|JSON\.(?:parse|stringify))$/;

function firstArgumentOf(value: Value, callee: RegExp): Slot | undefined {
  if (!is(value, "opaque") || value.origin.op !== "call") return undefined;
  const { origin, at } = value;
  if (!callee.test(nameOf(origin.callee))) return undefined;
  const node = isCall(at.node) ? at.node.arguments[0] : undefined;
  return origin.args.length > 0 ? { value: origin.args[0], at: node && { file: at.file, node } } : undefined;
}

function wrappedZod(wrapper: Value): Slot | undefined {
  const inner = firstArgumentOf(wrapper, AI_WRAPPER);
  return inner && (isZodValue(inner.value) ? inner : wrappedZod(inner.value));
}

function behindOpaque(value: Opaque): Slot | undefined {
  const step = stepOf(value);
  if (step?.name === "toJSONSchema" && step.receiver) return step.receiver;
  const converted = firstArgumentOf(value, TO_JSON_SCHEMA);
  if (converted) return isZodValue(converted.value) ? converted : undefined;
  const [holder, member] = memberOf(value);
  if (member === "jsonSchema") return wrappedZod(holder);
  // With a name, zod-to-json-schema puts the schema among the definitions.
  const [document, key] = memberOf(holder);
  return zodBehind(key === "definitions" ? document : firstArgumentOf(value, COPIES)?.value);
}

function behindOption(value: Value): Slot | undefined {
  if (is(value, "opaque")) return behindOpaque(value);
  if (!is(value, "object")) return undefined;
  const properties = optionsOf(ownValue(value, "properties")).filter((one) => one !== undefined);
  if (properties.length === 0) return value.spreads.length === 1 ? zodBehind(value.spreads[0]?.source) : undefined;
  // As in `{ type: "object", properties: json.properties ?? {} }`.
  const sources = properties
    .filter((one) => !is(one, "object") || one.props.size > 0)
    .map(memberOf)
    .map(([source, key]) => (key === "properties" ? zodBehind(source) : undefined));
  return sources.every((slot) => slot && slot.value === sources[0]?.value) ? sources[0] : undefined;
}

/** The Zod schema that a JSON Schema was made from. */
export function zodBehind(value: Value): Slot | undefined {
  const slots = optionsOf(present(value)).map(behindOption);
  const found = slots.filter((slot) => slot !== undefined);
  return found.every((slot) => slot.value === found[0]?.value) ? found[0] : undefined;
}

/** The JSON Schema that a validator was made from. */
export const jsonBehind = (value: Value): Slot | undefined => firstArgumentOf(value, FROM_JSON_SCHEMA);

/** Whether a conversion to JSON Schema says `additionalProperties: false` of a plain object. Both do so by default. */
export const closesObjects = (converted: Value): boolean =>
  heldIn(converted).some(
    (one) =>
      is(one, "opaque") &&
      one.origin.op === "call" &&
      zodBehind(one) &&
      one.origin.args.every((arg) => ownValue(arg, "io") !== "input" && !ownValue(arg, "removeAdditionalStrategy")),
  );
