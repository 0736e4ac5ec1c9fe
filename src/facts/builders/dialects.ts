import type { Value } from "../../interpret/values.js";

/** JSON Schema keywords whose subschemas are still the library's values. Lists are made into values later. */
export type Keywords = Record<string, Value | Value[]>;

/** What a library's schema stands for. */
export interface Built {
  keywords: Keywords;
  isOptional: boolean;
}

/** One call in a schema: a factory, a method or an action. Undefined where its effect cannot be said in JSON Schema. */
export type Step = (args: Value[], before: Built) => Keywords | Built | undefined;

export interface Dialect {
  name: string;
  module: RegExp;
  /** Whether a schema is a chain of methods, and optional unless it says otherwise. The others nest their calls. */
  isChained: boolean;
  /** How to refuse an object's unknown keys. */
  closing: string;
  steps: Record<string, Step>;
  /** The argument of a factory that holds further keywords. */
  optionsIn?(name: string, args: Value[]): Value;
}

const set =
  (keywords: Keywords): Step =>
  () =>
    keywords;
const to =
  (keyword: string, more?: Keywords): Step =>
  ([first]) => ({ ...more, [keyword]: first });
const presence =
  (isOptional: boolean): Step =>
  (_, { keywords }) => ({ keywords, isOptional });
const each = (names: string, step: (name: string) => Step): Record<string, Step> =>
  Object.fromEntries(names.split(" ").map((name) => [name, step(name)]));
const ignoring = (names: string): Record<string, Step> => each(names, () => set({}));

const BOUNDS: Record<string, string> = { string: "Length", array: "Items", number: "imum", integer: "imum" };

/** A limit, whose keyword follows from the type that it is put on. */
const bound =
  (...ends: ("min" | "max")[]): Step =>
  ([limit], { keywords: { type } }) => {
    const kind = typeof type === "string" ? BOUNDS[type] : undefined;
    return kind && typeof limit === "number" ? Object.fromEntries(ends.map((end) => [end + kind, limit])) : undefined;
  };

const pattern: Step = ([regexp], { keywords }) =>
  typeof regexp === "object" && regexp?.kind === "regexp" && /^u?$/.test(regexp.flags) && !keywords.pattern
    ? { pattern: regexp.source }
    : undefined;

/** A second set of fields on one object is not read. */
const object =
  (more?: Keywords): Step =>
  ([properties], { keywords }) =>
    keywords.properties ? undefined : { type: "object", properties, ...more };
const array = to("items", { type: "array" });
const record: Step = ([, values]) => ({ type: "object", additionalProperties: values });

const SHARED: Record<string, Step> = {
  ...each("string number boolean", (type) => set({ type })),
  ...each("email uuid", (format) => set({ format })),
  url: set({ format: "uri" }),
  integer: set({ type: "integer" }),
  description: to("description"),
  length: bound("min", "max"),
};

const CHAINED: Record<string, Step> = {
  ...SHARED,
  ...ignoring("label meta trim strict"),
  min: bound("min"),
  max: bound("max"),
  positive: set({ exclusiveMinimum: 0 }),
  required: presence(false),
  optional: presence(true),
  default: presence(true),
};

/** `pipe` and `optional` are read in `read.ts`. */
const valibot: Dialect = {
  name: "Valibot",
  module: /^valibot$/,
  isChained: false,
  closing: "Use `strictObject`",
  steps: {
    ...SHARED,
    ...ignoring("any unknown title metadata examples brand readonly trim"),
    ...each("minLength minValue", () => bound("min")),
    ...each("maxLength maxValue", () => bound("max")),
    nonEmpty: (_, before) => bound("min")([1], before),
    regex: pattern,
    null: set({ type: "null" }),
    literal: to("const"),
    picklist: to("enum"),
    union: to("anyOf"),
    variant: ([, anyOf]) => ({ anyOf }),
    object: object(),
    looseObject: object({ additionalProperties: true }),
    strictObject: object({ additionalProperties: false }),
    array,
    record,
  },
};

const typeBox: Dialect = {
  name: "TypeBox",
  module: /^(?:@sinclair\/)?typebox$/,
  isChained: false,
  closing: "Add `additionalProperties: false`",
  steps: {
    ...each("String Number Integer Boolean Null", (name) => set({ type: name.toLowerCase() })),
    ...ignoring("Any Unknown"),
    Literal: to("const"),
    Union: to("anyOf"),
    Object: object(),
    Array: array,
    Record: record,
  },
  optionsIn: (name, args) => args[name === "Record" ? 2 : /^(?:Literal|Union|Object|Array)$/.test(name) ? 1 : 0],
};

const joi: Dialect = {
  name: "Joi",
  module: /^(?:@hapi\/)?joi$/,
  isChained: true,
  closing: "Stop allowing unknown keys",
  steps: {
    ...CHAINED,
    ...ignoring("any messages example"),
    // Joi refuses an empty string unless it is allowed.
    string: set({ type: "string", minLength: 1 }),
    ...each("pattern regex", () => pattern),
    ...each(
      "object keys",
      () => (args, before) => object(args[0] ? { additionalProperties: false } : {})(args, before),
    ),
    uri: set({ format: "uri" }),
    valid: (values) => ({ enum: values, minLength: undefined }),
    unknown: ([isAllowed = true]) => (typeof isAllowed === "boolean" ? { additionalProperties: isAllowed } : undefined),
    array: set({ type: "array" }),
    items: (items) => (items.length === 1 ? { items: items[0] } : undefined),
  },
};

const yup: Dialect = {
  name: "Yup",
  module: /^yup$/,
  isChained: true,
  closing: "Add `.exact()`",
  steps: {
    ...CHAINED,
    ...ignoring("mixed"),
    // A required string cannot be empty either.
    required: (_, { keywords }) => ({
      keywords: keywords.type === "string" ? { minLength: 1, ...keywords } : keywords,
      isOptional: false,
    }),
    ...each("object shape", () => object()),
    ...each("array of", () => array),
    matches: pattern,
    oneOf: to("enum"),
    exact: set({ additionalProperties: false }),
  },
};

export const DIALECTS = [valibot, typeBox, joi, yup];
