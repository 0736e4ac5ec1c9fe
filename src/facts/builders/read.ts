import type { Machine } from "../../interpret/machine.js";
import { moduleOf } from "../../interpret/provenance.js";
import { is, isPrimitive, ownValue, type ObjectValue, type Value } from "../../interpret/values.js";
import { calleeNameOf, methodOf, receiverOf } from "../steps.js";
import { CUSTOM_FORMAT } from "../zod/zod-type.js";
import { DIALECTS, type Built, type Dialect, type Keywords } from "./dialects.js";

// Schemas of Valibot, TypeBox, pi-schema, Joi and Yup are read as the JSON Schema that they stand for, and are never edited.

const CONVERTS = /^(?:@valibot\/to-json-schema\.to(?:Standard)?JsonSchema|@ai-sdk\/valibot\.valibotSchema)$/;
const NARROWS_TEXT = /^(?:min|length|pattern|regex|email|uri|uuid|valid)$/;
const LONGEST_CHAIN = 100;

function unconverted(value: Value): Value {
  const isConverted = is(value, "opaque") && CONVERTS.test(calleeNameOf(value));
  return isConverted && value.origin.op === "call" ? value.origin.args[0] : value;
}

export function dialectOf(value: Value): Dialect | undefined {
  const module = moduleOf(unconverted(value));
  return module === undefined ? undefined : DIALECTS.find((dialect) => dialect.module.test(module));
}

const isBuilt = (result: Keywords | Built): result is Built => "keywords" in result;

/** `piped` is the schema that the value is applied to, where it is an action in Valibot's `pipe`. */
function build(value: Value, depth = 0, piped?: Built): Built | undefined {
  const dialect = dialectOf(value);
  if (!dialect || !is(value, "opaque") || value.origin.op !== "call" || depth > LONGEST_CHAIN) return undefined;
  const { args } = value.origin;
  const [name, receiver] = [methodOf(value) ?? "", receiverOf(value)];
  const inner = (one: Value, before?: Built): Built | undefined => build(one, depth + 1, before);
  if (!dialect.isChained) {
    if (name === "pipe") {
      // What follows a transform is about another value, and may check anything of this one.
      const end = args.findIndex((one) => is(one, "opaque") && methodOf(one) === "transform");
      const built = args
        .slice(1, end < 0 ? undefined : end)
        .reduce((before, one) => before && inner(one, before), inner(args[0]));
      return built && end >= 0 ? { ...built, keywords: { format: CUSTOM_FORMAT, ...built.keywords } } : built;
    }
    const wrapped = /^(?:opt|optional|exactOptional|Optional|nullable|nullish)$/.test(name)
      ? inner(args[0])
      : undefined;
    if (wrapped) {
      const keywords = name.startsWith("null") ? { ...wrapped.keywords, nullable: true } : wrapped.keywords;
      return { keywords, isOptional: name !== "nullable" };
    }
  }
  const isMethod = is(receiver, "opaque") && receiver.origin.op === "call";
  const before = isMethod ? inner(receiver) : (piped ?? { keywords: {}, isOptional: dialect.isChained });
  const fields = name === "extract" ? before?.keywords.properties : undefined;
  if (fields && !Array.isArray(fields) && typeof args[0] === "string") return inner(ownValue(fields, args[0]));
  if (before?.allowsEmpty && NARROWS_TEXT.test(name)) return undefined;
  const result = before && Object.hasOwn(dialect.steps, name) ? dialect.steps[name]?.(args, before) : undefined;
  if (!before || !result) return undefined;
  if (isBuilt(result)) return result;
  const options = dialect.optionsIn?.(name, args);
  if (!isPrimitive(options) && (!is(options, "object") || options.spreads.length > 0)) return undefined;
  const added = is(options, "object") ? Object.fromEntries(options.props) : {};
  return { ...before, keywords: { ...before.keywords, ...result, ...added } };
}

/** The JSON Schema that a library's schema stands for, one level deep. Undefined where that cannot be said. */
export function builtSchemaOf(m: Machine, given: Value): ObjectValue | undefined {
  const value = unconverted(given);
  const keywords = build(value)?.keywords;
  if (!keywords || !is(value, "opaque")) return undefined;
  const { properties } = keywords;
  const fields = !Array.isArray(properties) && is(properties, "object") ? [...properties.props] : [];
  // A field that cannot be read may be optional.
  const required = fields.flatMap(([key, field]) => (build(field)?.isOptional === false ? [key] : []));
  const entries = Object.entries(required.length > 0 ? { ...keywords, required } : keywords);
  return m.object(
    value.at,
    entries.map(([key, part]) => [key, Array.isArray(part) ? m.array(value.at, part) : part]),
  );
}
