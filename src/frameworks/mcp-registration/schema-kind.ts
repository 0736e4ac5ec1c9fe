import { isBundledValidator } from "../../interpret/validators.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, isPrimitive, MISSING, optionsOf, ownValue, type ObjectValue, type Value } from "../../interpret/values.js";
import { CONVERTS_TO_JSON } from "../libraries/schema-kinds.js";

/** What stands where a registration takes its schema. */
export type SchemaKind =
  | "none"
  /** `{ type: "object", properties }`. */
  | "json-schema"
  /** `{ city: { type: "string" } }`. */
  | "property-map"
  /** `{ city: z.string() }`, or `Schema.shape`. */
  | "shape"
  /** A shape of which some fields are JSON Schema. */
  | "mixed"
  /** JSON Schema that a library made from a validator. */
  | "converted"
  /** A Zod object or another library's schema. */
  | "validator"
  | "unknown";

const COMPOSITIONS = ["allOf", "anyOf", "oneOf"];
const ANNOTATION = /^title$|Hint$/;

const isPlain = (value: Value): value is ObjectValue =>
  is(value, "object") && value.proto === undefined && !isBundledValidator(value);

const isValidator = (value: Value): boolean =>
  isBundledValidator(value) || /^(?:zod|valibot|arktype)(?:\/|$)/.test(moduleOf(value) ?? "");

const fieldsOf = (object: ObjectValue): Value[] => [...object.props.values()].flatMap(optionsOf);

function isWholeSchema(object: ObjectValue): boolean {
  const isText = (key: string): boolean => typeof ownValue(object, key) === "string";
  if (["type", "$ref", "$schema"].some(isText)) return true;
  if (COMPOSITIONS.some((key) => is(ownValue(object, key), "array"))) return true;
  // A tool may take an argument named `properties`, whose keywords then hold more than schemas.
  const properties = ownValue(object, "properties");
  return isPlain(properties) && !fieldsOf(properties).some((field) => typeof field === "string");
}

function kindOfOption(value: Value): SchemaKind {
  if (isPrimitive(value) || value === MISSING) return "none";
  if (is(value, "opaque") && CONVERTS_TO_JSON.test(value.name ?? "")) return "converted";
  if (is(value, "opaque") && value.origin.op === "member" && value.origin.key === "shape") return "shape";
  if (!isPlain(value)) return isValidator(value) ? "validator" : "unknown";
  if (isWholeSchema(value)) return "json-schema";
  const fields = fieldsOf(value);
  if (!fields.some(isPlain)) return "shape";
  return fields.some(isValidator) ? "mixed" : "property-map";
}

export const kindOf = (value: Value): SchemaKind =>
  optionsOf(value)
    .map(kindOfOption)
    .find((kind) => kind !== "none") ?? "none";

export const isJsonKind = (kind: SchemaKind): boolean => kind === "json-schema" || kind === "property-map";

/** Whether this is `{ readOnlyHint: true }`, which `tool` takes in the same position as a shape. */
export function isAnnotations(value: Value): boolean {
  if (!isPlain(value) || value.props.size === 0 || isWholeSchema(value)) return false;
  const [keys, fields] = [[...value.props.keys()], fieldsOf(value)];
  if (fields.some((field) => isPlain(field) || isValidator(field))) return false;
  return fields.every(isPrimitive) || (keys.every((key) => ANNOTATION.test(key)) && keys.join() !== "title");
}

/** The JSON Schema inside `fromJsonSchema(…)` or `z.fromJSONSchema(…)`. */
export function compiledJsonSchema(value: Value): Value {
  const isCompiled = is(value, "opaque") && /\.fromJsonSchema\(\)$/i.test(value.name ?? "");
  return isCompiled && value.origin.op === "call" ? value.origin.args[0] : undefined;
}
