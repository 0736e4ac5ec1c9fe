import { hasHoles } from "../../interpret/holes.js";
import { is, ownValue, type Value } from "../../interpret/values.js";
import { escapeRegExp } from "../../syntax/escape-regexp.js";
import { CUSTOM_FORMAT } from "../zod/zod-type.js";

/** JSON Schema keywords whose subschemas are still the library's values. Lists are made into values later. */
export type Keywords = Record<string, Value | Value[]>;

/** What a library's schema stands for. */
export interface Built {
  keywords: Keywords;
  isOptional: boolean;
  /** Whether "" passes whatever else is asked of a string, which no keyword can say. */
  allowsEmpty?: boolean;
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
  (_, before) => ({ ...before, isOptional });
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

/** Checks that only narrow what passes, in a way that no keyword says. */
const narrowing = (names: string): Record<string, Step> =>
  each(names, () => (_, { keywords }) => ({ format: keywords.format ?? CUSTOM_FORMAT }));

/** A piece of text that must be there, as the pattern that Valibot's converter advertises. */
const piece =
  (start: string, end: string): Step =>
  ([text], { keywords }) =>
    typeof text === "string" && keywords.type === "string" && !keywords.pattern && !hasHoles(text)
      ? { pattern: start + escapeRegExp(text) + end }
      : undefined;

const object =
  (more?: Keywords): Step =>
  ([added], { keywords: { properties: before } }) => {
    if (!before) return { type: "object", properties: added, ...more };
    if (Array.isArray(before) || !is(before, "object") || !is(added, "object")) return undefined;
    const [props, spreads] = [new Map([...before.props, ...added.props]), [...before.spreads, ...added.spreads]];
    return { properties: { ...added, props, spreads } };
  };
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
  ...each("greater moreThan", () => to("exclusiveMinimum")),
  ...each("less lessThan", () => to("exclusiveMaximum")),
  required: presence(false),
  optional: presence(true),
  default: presence(true),
};

/** `pipe`, `transform` and the wrappers such as `optional` are read in `read.ts`. */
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
    enum: ([members]) => {
      const values = is(members, "object") && members.spreads.length === 0 ? [...members.props.values()] : [undefined];
      return values.every((value) => typeof value === "string") ? { enum: values } : undefined;
    },
    ...narrowing("check forward partialCheck rawCheck excludes"),
    startsWith: piece("^", ""),
    endsWith: piece("", "$"),
    includes: piece("", ""),
    isoDate: set({ format: "date" }),
    isoTimestamp: set({ format: "date-time" }),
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
  // Before 1.0 pi passes TypeBox on, with a `StringEnum` of its own.
  module: /^(?:@sinclair\/)?typebox$|^@[\w-]+\/pi-ai$/,
  isChained: false,
  closing: "Add `additionalProperties: false`",
  steps: {
    ...each("String Number Integer Boolean Null", (name) => set({ type: name.toLowerCase() })),
    ...ignoring("Any Unknown"),
    Literal: to("const"),
    StringEnum: to("enum", { type: "string" }),
    Union: to("anyOf"),
    Object: object(),
    Array: array,
    Record: record,
  },
  optionsIn: (name, args) =>
    args[name === "Record" ? 2 : /^(?:Literal|StringEnum|Union|Object|Array)$/.test(name) ? 1 : 0],
};

const piSchema: Dialect = {
  name: "pi-schema",
  module: /^@earendil-works\/pi-schema$/,
  isChained: false,
  closing: "Remove `open`",
  steps: {
    str: set({ type: "string" }),
    num: set({ type: "number" }),
    int: set({ type: "integer" }),
    bool: set({ type: "boolean" }),
    unknown: set({}),
    lit: to("const"),
    oneOf: to("enum"),
    union: to("anyOf"),
    obj: (args, before) => object(ownValue(args[1], "open") ? {} : { additionalProperties: false })(args, before),
    arr: array,
    map: to("additionalProperties", { type: "object" }),
  },
  optionsIn: (name, args) => args[/^(?:str|num|int|bool|unknown)$/.test(name) ? 0 : 1],
};

const joi: Dialect = {
  name: "Joi",
  module: /^(?:@hapi\/)?joi$/,
  isChained: true,
  closing: "Stop allowing unknown keys",
  steps: {
    ...CHAINED,
    ...ignoring("any messages message error example"),
    ...narrowing("custom alphanum token hex guid isoDate hostname domain ip unique or xor oxor and nand with without"),
    allow: (values, before) => {
      const { type, enum: listed, pattern: source, format, minLength = 1 } = before.keywords;
      const allowsEmpty = values.includes("");
      const isPlain = !allowsEmpty || (type === "string" && !listed && !source && !format && minLength === 1);
      if (!isPlain || values.some((value) => value !== null && value !== "")) return undefined;
      const allowed = {
        ...(values.includes(null) && { nullable: true }),
        ...(allowsEmpty && { minLength: undefined }),
      };
      return { ...before, keywords: { ...before.keywords, ...allowed }, ...(allowsEmpty && { allowsEmpty }) };
    },
    // Joi refuses an empty string unless it is allowed.
    string: set({ type: "string", minLength: 1 }),
    ...each("pattern regex", () => pattern),
    ...each(
      "object keys append",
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
    ...ignoring("mixed typeError"),
    ...narrowing("test"),
    nullable: ([isNullable]) => (isNullable === undefined ? { nullable: true } : undefined),
    defined: presence(false),
    // A required string cannot be empty either.
    required: (_, { keywords }) => ({
      keywords: { ...(keywords.type === "string" && { minLength: 1 }), ...keywords, nullable: undefined },
      isOptional: false,
    }),
    ...each("object shape", () => object()),
    ...each("array of", () => array),
    matches: pattern,
    oneOf: to("enum"),
    exact: set({ additionalProperties: false }),
  },
};

export const DIALECTS = [valibot, typeBox, piSchema, joi, yup];
