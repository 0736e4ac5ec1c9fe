import type { Limitation } from "../model/site.js";
import { placeOfKey } from "../model/tool-schema.js";
import { pathKey } from "../schema/paths.js";
import type { Json, JsonObject, Pointer } from "../schema/types.js";
import { hasHoles, withoutHoles } from "../interpret/holes.js";
import type { Machine } from "../interpret/machine.js";
import { itemsOf } from "../interpret/iteration.js";
import { isBundledValidator } from "../interpret/validators.js";
import { excerpt, type At } from "../syntax/parse.js";
import { moduleOf, rootCause } from "../interpret/provenance.js";
import {
  is,
  isPrimitive,
  mayBeMissing,
  MISSING,
  optionsOf,
  present,
  type ObjectValue,
  type Opaque,
  type Value,
} from "../interpret/values.js";
import type { Dialect } from "./builders/dialects.js";
import { builtSchemaOf, dialectOf } from "./builders/read.js";
import { isZodShape, memberOf } from "./zod/calls.js";

const SUBSCHEMA = new Set(
  `items additionalItems contains additionalProperties propertyNames unevaluatedProperties unevaluatedItems
   not if then else`.split(/\s+/),
);
const SUBSCHEMA_MAP = new Set(["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"]);
const SUBSCHEMA_LIST = new Set(["allOf", "anyOf", "oneOf", "prefixItems"]);
const HOLDS_SCHEMAS = new Set([...SUBSCHEMA, ...SUBSCHEMA_MAP, ...SUBSCHEMA_LIST]);
const CONSTRAINT =
  /^(?:type|enum|const|required|pattern|format|multipleOf|uniqueItems|nullable|\$ref|dependen.*|(?:min|max|exclusiveM).*)$/;
/** Where a schema that says less would make the whole say more. */
const NEGATING = new Set(["not", "if"]);
const OTHER_SCHEMA_LIBRARY = /^(?:valibot|arktype|effect|yup|joi|superstruct|(?:@sinclair\/)?typebox)\b/;
const DEEPEST = 200;
const MOST_NODES = 200_000;

const isReal = (value: Value): boolean => value !== MISSING && value !== undefined;
const realOptions = (value: Value): Value[] => optionsOf(value).filter(isReal);
const put = (object: JsonObject, key: string, value: Json): unknown =>
  key in Object.prototype
    ? Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true })
    : (object[key] = value);

/** Where an object's property is written. */
export const placeOf = (object: ObjectValue, key: string): At => placeOfKey(object.at, key);

/** What the environment, a file or a request gives. Of any other unknown, it is not shown that the source lacks it. */
const OF_RUN_TIME = /^(?:process|Deno|Bun|fs|fetch)\b|\.listTools\(/;

/** Such a value that another is parsed from, or is a part of. */
function runTimeSourceOf(value: Value, depth = 12): Opaque | undefined {
  if (!is(value, "opaque") || depth === 0) return undefined;
  const { origin, name = "" } = value;
  if (origin.op === "member") return runTimeSourceOf(origin.object, depth - 1);
  if (origin.op !== "call") return undefined;
  const inner = runTimeSourceOf(/\.(?:parse|load)\(\)$/.test(name) ? origin.args[0] : origin.callee, depth - 1);
  return inner ?? (OF_RUN_TIME.test(name) ? value : undefined);
}

/** Says what kept a value from being worked out, and where. */
export function causeOf(value: Value, fallback: At): { at: At; cause: string } {
  if (isBundledValidator(value))
    return {
      at: fallback,
      cause: "it is a validator that is written by hand, or made by a bundle's own copy of a library",
    };
  const vague = optionsOf(value).find((option) => is(option, "opaque"));
  if (!vague) return { at: fallback, cause: `\`${excerpt(fallback)}\` could not be worked out` };
  const root = rootCause(vague);
  const { at, origin, name = "" } = root;
  const said = (clause: string): { at: At; cause: string } => ({ at, cause: `\`${excerpt(at)}\` ${clause}` });
  const module = moduleOf(root);
  const library = OTHER_SCHEMA_LIBRARY.exec(module ?? "")?.[0];
  if (library) return said(`is written with ${library}, in a way that toolstrict cannot read`);
  if (isZodShape(vague)) return said("holds Zod schemas, where JSON Schema belongs");
  if (/^zod\b.*\._def\b/.test(name)) return said("holds Zod's internals, where JSON Schema belongs");
  if (OF_RUN_TIME.test(name)) return said("is only known at run time");
  const source = runTimeSourceOf(root);
  if (source) return said(`comes from \`${excerpt(source.at)}\`, which is only known at run time`);
  if (module?.startsWith(".")) return said(`comes from \`${module}\`, which is not there`);
  if (module && name && !name.includes("("))
    return { at, cause: `it comes from \`${module}\`, whose source is not in sight` };
  return said(
    origin.op === "unknown" && origin.reason ? `cannot be worked out, as ${origin.reason}` : "could not be worked out",
  );
}

/** Plain data, or undefined where any part of it is unknown. */
export function dataOf(value: Value, depth = 0): Json | undefined {
  if (typeof value === "string") return hasHoles(value) ? undefined : value;
  if (isPrimitive(value)) return value;
  // Gemini's `Type.OBJECT`.
  if (is(value, "opaque")) return /^@google\b.*Type\.([A-Z]+)$/.exec(value.name ?? "")?.[1];
  if (depth > 8 || (!is(value, "array") && !is(value, "object"))) return undefined;
  if (is(value, "array")) {
    const items = value.items.map((item) => dataOf(item, depth + 1));
    return items.includes(undefined) ? undefined : (items as Json);
  }
  const data = [...value.props].map(([key, part]) => [key, dataOf(part, depth + 1)] as const);
  const isKnown = value.spreads.length === 0 && data.every(([, part]) => part !== undefined);
  return isKnown ? (Object.fromEntries(data) as Json) : undefined;
}

/** Turns the value of a JSON Schema into JSON. What is unknown is left open, so that no good call is refused. */
export class SchemaReader {
  readonly limitations: Limitation[] = [];
  /** The object behind each node, by the `pathKey` of its pointer. */
  readonly objects = new Map<string, ObjectValue>();
  /** The library, other than Zod, that some of it is written with. */
  dialect: Dialect | undefined;
  /** The objects being read, as one can hold itself. */
  readonly #inside = new Set<Value>();
  #nodes = 0;

  /** `converted` gives the JSON of a value that is Zod converted by a library. */
  constructor(
    private readonly m: Machine,
    private readonly converted: (value: Value) => Json | undefined = () => undefined,
  ) {}

  /** Puts in what converted Zod or another library's schema holds, where it or a part of it is used or copied. */
  #unfolded(value: Value): Value {
    if (is(value, "object") && value.spreads.length > 0) {
      const copies = value.spreads.map(({ source, shadowed }) => ({ from: this.#unfolded(source), shadowed }));
      if (!copies.every(({ from }) => is(from, "object"))) return value;
      const copied = copies.flatMap(({ from, shadowed }) =>
        [...(from as ObjectValue).props].filter(([key]) => !shadowed.has(key)),
      );
      return { ...value, props: new Map([...copied, ...value.props]), spreads: [] };
    }
    if (!is(value, "opaque")) return value;
    const built = builtSchemaOf(this.m, value);
    if (built) {
      this.dialect ??= dialectOf(value);
      return built;
    }
    const json = this.converted(value);
    if (json !== undefined) return this.m.data(value.at, json);
    const [holder, key] = memberOf(value);
    const whole = typeof key === "string" ? this.#unfolded(holder) : undefined;
    if (!is(whole, "object") || whole.spreads.length > 0) return value;
    return whole.props.get(key as string) ?? (key === "properties" ? this.m.object(value.at) : value);
  }

  #limitation(value: Value, fallback: At, pointer: Pointer): void {
    const { at, cause } = causeOf(value, fallback);
    const part = pointer.filter((key, index) => key !== "properties" || index === pointer.length - 1).join(".");
    this.limitations.push({
      at,
      message: `${part ? `\`${part}\`` : "Part of the schema"} is not enforced: ${cause}.`,
      advice: "Write this part of the schema as a constant, or check it in the handler and suppress this finding.",
      effect: "part-open",
      pointer,
    });
  }

  schema(value: Value, at: At, pointer: Pointer): Json {
    // Beside a schema, `null` is what a helper gives for none, and its caller then leaves it out.
    const given = realOptions(value).filter((option, _, all) => option !== null || all.length === 1);
    const options = given.map((option) => this.#unfolded(option));
    const [only] = options;
    if (options.length > 1 && options.every((option) => is(option, "object"))) {
      return { anyOf: options.map((option, index) => this.schema(option, at, [...pointer, "anyOf", `${index}`])) };
    }
    const isWithinLimits = pointer.length <= DEEPEST && ++this.#nodes <= MOST_NODES && !this.#inside.has(only);
    if (options.length === 1 && isWithinLimits && !isBundledValidator(only)) {
      if (is(only, "object")) {
        this.#inside.add(only);
        const node = this.#node(only, pointer);
        this.#inside.delete(only);
        return node;
      }
      if (is(only, "array")) return only.items.map((item, index) => this.schema(item, at, [...pointer, `${index}`]));
      if (isPrimitive(only)) return only ?? null;
    }
    if (isWithinLimits || this.limitations.length === 0) this.#limitation(value, at, isWithinLimits ? pointer : []);
    // The root is taken for an object, and so would be closed over the keys that the handler reads.
    return pointer.length === 0 ? { additionalProperties: true } : {};
  }

  /** The schemas in `properties` and its like, and whether there may be others. */
  map(value: Value, at: At, pointer: Pointer): { schemas: JsonObject; isPartial: boolean } {
    const schemas: JsonObject = {};
    let isPartial = false;
    // Where the whole map may be another, so may each schema in it.
    const options = realOptions(value).map((option) => this.#unfolded(option));
    const mayBeOther = options.some((option) => is(option, "opaque"));
    for (const option of options) {
      const unknown = is(option, "object") ? option.spreads[0]?.source : isPrimitive(option) ? undefined : option;
      if (unknown || (is(option, "object") && [...option.props.keys()].some(hasHoles))) {
        isPartial = true;
        this.#limitation(unknown, at, pointer);
      }
      if (!is(option, "object")) continue;
      this.objects.set(pathKey(pointer), option);
      for (const [key, child] of option.props) {
        if (hasHoles(key) || !optionsOf(child).some(isReal)) continue;
        const schema = mayBeOther ? {} : this.schema(child, placeOf(option, key), [...pointer, key]);
        const other = Object.hasOwn(schemas, key) ? schemas[key] : undefined;
        put(
          schemas,
          key,
          other && JSON.stringify(other) !== JSON.stringify(schema) ? { anyOf: [other, schema] } : schema,
        );
      }
    }
    return { schemas, isPartial };
  }

  #node(object: ObjectValue, pointer: Pointer): JsonObject {
    this.objects.set(pathKey(pointer), object);
    const node: JsonObject = {};
    let isOpen = object.spreads.length > 0;
    if (isOpen) this.#limitation(object.spreads[0]?.source, object.at, pointer);
    for (const [key, value] of object.props) {
      if (!optionsOf(value).some(isReal)) continue;
      const plain = HOLDS_SCHEMAS.has(key) ? undefined : dataOf(this.#unfolded(value));
      if (plain !== undefined) {
        put(node, key, plain);
        continue;
      }
      const [countBefore, inner] = [this.limitations.length, [...pointer, key]];
      if (SUBSCHEMA_MAP.has(key)) {
        const { schemas, isPartial } = this.map(value, placeOf(object, key), inner);
        node[key] = schemas;
        isOpen ||= isPartial && /properties$/i.test(key);
      } else if (SUBSCHEMA_LIST.has(key)) {
        const at = placeOf(object, key);
        const items = itemsOf(this.m, at, value);
        const branches = items.map((item, index) => this.schema(item, at, [...inner, `${index}`]));
        const isExact = this.limitations.length === countBefore && !items.some(mayBeMissing);
        node[key === "oneOf" && !isExact ? "anyOf" : key] = branches;
        isOpen ||=
          key !== "prefixItems" && items.some((item) => !is(present(item), "object")) && object.props.has("properties");
      } else if (SUBSCHEMA.has(key)) {
        const schema = this.schema(value, placeOf(object, key), inner);
        if (!NEGATING.has(key) || this.limitations.length === countBefore) node[key] = schema;
      } else {
        const data = this.#keyword(object, key, value, inner);
        if (data !== undefined) put(node, key, data);
      }
    }
    return isOpen ? { ...node, additionalProperties: true } : node;
  }

  /** What can be made of a keyword whose value is not wholly known. */
  #keyword(object: ObjectValue, key: string, value: Value, pointer: Pointer): Json | undefined {
    if (key === "description")
      return realOptions(value)
        .flatMap((one) => (typeof one === "string" ? withoutHoles(one) : []))
        .join(" ");
    // In a bare map of properties, that there is a default matters.
    if (key === "default") return null;
    if (!CONSTRAINT.test(key)) return undefined;

    const at = placeOf(object, key);
    const items = key === "enum" || key === "required" ? itemsOf(this.m, at, value) : [];
    const possible = items.flatMap(realOptions);
    const mayBeAbsent = key === "enum" && !optionsOf(value).every(isReal);
    const unknown = items.length > 0 && !mayBeAbsent ? possible.find((item) => dataOf(item) === undefined) : value;
    if (unknown !== undefined) this.#limitation(unknown, at, pointer);
    if (key === "required") return items.filter((item): item is string => typeof item === "string" && !hasHoles(item));
    return unknown === undefined && key === "enum" ? possible.map((item) => dataOf(item) ?? null) : undefined;
  }
}
