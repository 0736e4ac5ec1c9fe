import { workOut } from "../../interpret/program.js";
import type { Json, SchemaObject, TypeName } from "../../schema/types.js";
import { hasHoles } from "../../interpret/holes.js";
import { callValue } from "../../interpret/calls.js";
import type { Machine } from "../../interpret/machine.js";
import { MAKES_NUMBER } from "../../interpret/provenance.js";
import { getMember } from "../../interpret/members.js";
import {
  choice,
  is,
  isPrimitive,
  mayBeMissing,
  MISSING,
  optionsOf,
  ownValue,
  present,
  type Value,
} from "../../interpret/values.js";
import { dataOf } from "../json-of.js";
import { callOf, memberOf, propertySlot, slotsOf, stepOf, type Slot, type Step } from "./calls.js";
import { checkedBy, describedAs, formatOf, helperOf, refinedBy } from "./checks.js";
import { textOf } from "../../syntax/parse.js";
import { CUSTOM_FORMAT, UNREAD, withKeywords, wrapped, type Field, type ZodType } from "./zod-type.js";

type Shape = Required<Pick<ZodType, "fields" | "isPartial">>;

const NOTHING: Slot = { value: undefined };
const PLAIN_TYPES = new Set(["number", "boolean", "null"]);
const BEYOND_JSON = /^(?:instanceof|date|bigint|u?int64|float\d+|stringbool|file|nan|map|set|codec)$/;
/** Factories that do what the method of that name does to their first argument. */
const LIKE_METHODS =
  /^(?:optional|exactOptional|nullable|nullish|nonoptional|default|prefault|catch|readonly|pipe|extend|safeExtend|merge|pick|omit|partial|required|catchall|keyof)$/;

function listOf(values: (Json | undefined)[]): SchemaObject {
  if (values.length === 0 || values.includes(undefined)) return {};
  const types = [...new Set(values.map((value) => (value === null ? "null" : typeof value) as TypeName))];
  return { type: types.length === 1 ? types[0] : types, enum: values as Json[] };
}

function membersOf(source: Value): (Json | undefined)[] {
  if (is(source, "array")) return source.items.map((item) => dataOf(item));
  if (!is(source, "object") || source.spreads.length > 0) return [];
  // A numeric enum also maps each number back to its name.
  const isReverse = (member: Value): boolean =>
    typeof member === "string" && typeof source.props.get(member) === "number";
  return [...source.props.values()].filter((member) => !isReverse(member)).map((member) => dataOf(member));
}

/** What a shape may hold that is one of several, as where a helper returns it from more than one place. */
function joinShapes(shapes: Shape[]): Shape {
  const keys = new Set(shapes.flatMap(({ fields }) => [...fields.keys()]));
  const fieldOf = (key: string): Field => {
    const forms = shapes.flatMap(({ fields }) => fields.get(key) ?? []);
    const value = choice(forms.map((form) => form.value));
    const field = value === forms[0]?.value ? (forms[0] as Field) : { value };
    return forms.length < shapes.length ? { ...field, isOptional: true } : field;
  };
  return {
    fields: new Map([...keys].map((key) => [key, fieldOf(key)])),
    isPartial: shapes.some(({ isPartial }) => isPartial),
  };
}

/** Works out what Zod values are, each once. */
export class TypeReader {
  readonly #types = new Map<Value, ZodType>();
  readonly #ids = new Map<Value, number>();

  constructor(readonly m: Machine) {}

  idOf(value: Value): number {
    if (!this.#ids.has(value)) this.#ids.set(value, this.#ids.size);
    return this.#ids.get(value) as number;
  }

  typeAt({ value, at }: Slot): ZodType {
    const type = this.#typeOf(present(value));
    return at ? { ...type, trail: [...type.trail, at] } : type;
  }

  shapeOf(value: Value): Shape {
    if (is(value, "choice"))
      return joinShapes(
        value.options.filter((one) => !isPrimitive(one) && one !== MISSING).map((one) => this.shapeOf(one)),
      );
    const shape: Shape = { fields: new Map(), isPartial: false };
    const add = (other: Partial<Shape>, except?: ReadonlySet<string>): void => {
      shape.isPartial ||= other.isPartial === true || !other.fields;
      for (const [key, field] of other.fields ?? []) if (!except?.has(key)) shape.fields.set(key, field);
    };
    if (is(value, "object")) {
      for (const [key, stored] of value.props) {
        const field = propertySlot(
          value,
          key,
          is(stored, "function") ? workOut(this.m, () => getMember(this.m, value.at, value, key)) : stored,
        );
        if (hasHoles(key)) shape.isPartial = true;
        else shape.fields.set(key, mayBeMissing(stored) ? { ...field, isOptional: true } : field);
      }
      for (const { source, shadowed } of value.spreads) add(this.shapeOf(source), shadowed);
    } else {
      const [object, key] = memberOf(value);
      add(key === "shape" ? this.#typeOf(object) : {});
    }
    return shape;
  }

  #typeOf(value: Value): ZodType {
    if (!this.#types.has(value)) {
      this.#types.set(value, UNREAD);
      this.#types.set(value, this.#read(value));
    }
    return this.#types.get(value) as ZodType;
  }

  #read(value: Value): ZodType {
    if (is(value, "choice")) {
      const options = optionsOf(value).filter((option) => option !== undefined && option !== null);
      if (options.length === 1) return this.#typeOf(options[0]);
      return {
        ...UNREAD,
        kind: "other",
        json: { "x-forms": true },
        anyOf: options.map((option) => ({ value: option })),
      };
    }
    // The function of a `z.lazy`, which is run once so that a schema that holds itself is seen to.
    if (is(value, "function")) return this.#typeOf(workOut(this.m, () => callValue(this.m, value.at, value, [])));
    const step = stepOf(value);
    if (!step) return this.#readMember(value);
    const [first = NOTHING, ...others] = step.args;
    const type = step.receiver
      ? this.#applyMethod(step.receiver, step)
      : LIKE_METHODS.test(step.name)
        ? this.#applyMethod(first, { ...step, args: others })
        : this.#applyFactory(step);
    const own = type.wrappedAt ? type.own : [...type.own, callOf(step)];
    return { ...type, own, trail: [...type.trail, step.value.at] };
  }

  #readMember(value: Value): ZodType {
    const [object, key] = memberOf(value);
    if (typeof key !== "string") return UNREAD;
    const [owner, part] = memberOf(object);
    const field = part === "shape" ? this.#typeOf(owner).fields?.get(key) : undefined;
    if (!field) {
      const { items, rest, kind } = this.#typeOf(object);
      const values = kind === "record" && typeof rest === "object" ? rest : undefined;
      return /^(?:element|valueType|valueSchema)$/.test(key) ? this.typeAt(values ?? items ?? NOTHING) : UNREAD;
    }
    const type = this.typeAt(field);
    return field.isOptional === undefined ? type : { ...wrapped(type, field), isOptional: field.isOptional };
  }

  #applyFactory({ name, args, namespaces }: Step): ZodType {
    const [first = NOTHING, second = NOTHING] = args;
    const made = (kind: ZodType["kind"], json: SchemaObject, parts?: Partial<ZodType>): ZodType => ({
      ...UNREAD,
      kind,
      json: {
        ...json,
        ...describedAs(ownValue(args[/object$/i.test(name) ? 1 : args.length - 1]?.value, "description")),
      },
      isConverted: namespaces.some((one) => one.startsWith("coerce")),
      ...parts,
    });
    switch (name) {
      case "object":
      case "strictObject":
      case "looseObject": {
        const rest = name === "object" ? undefined : name === "looseObject";
        const shape = args.length > 0 ? this.shapeOf(first.value) : { fields: new Map<string, Field>() };
        return made("object", { type: "object" }, { ...shape, rest });
      }
      case "record":
      case "partialRecord":
      case "looseRecord":
        return made("record", { type: "object" }, { rest: is(second.value, "opaque") ? second : first });
      case "array":
        return made("other", { type: "array" }, { items: first });
      case "tuple":
        return made("other", { type: "array" }, { prefixItems: slotsOf(first.value) });
      case "union":
      case "xor":
      case "discriminatedUnion": {
        const anyOf = slotsOf((name === "discriminatedUnion" ? second : first).value);
        return anyOf ? made("other", {}, { anyOf }) : UNREAD;
      }
      case "intersection":
        return made("other", {}, { allOf: [first, second] });
      case "enum":
      case "nativeEnum":
      case "literal": {
        const isOne = name === "literal" && !is(first.value, "array");
        const json = listOf(isOne ? [dataOf(first.value)] : membersOf(first.value));
        return made("other", json.enum || name !== "enum" ? json : { type: "string", format: CUSTOM_FORMAT });
      }
      case "lazy":
        return wrapped(this.#typeOf(first.value), NOTHING);
      case "preprocess":
        return this.#preprocessed(first.value, second);
      case "custom":
        return first.value === undefined ? made("any", {}, { isOptional: true }) : { ...UNREAD, isCustom: true };
      case "any":
      case "unknown":
      case "json":
        return made("any", {}, { isOptional: true });
      case "undefined":
      case "void":
      case "never":
        return made("other", { not: {} }, { isOptional: name !== "never" });
      case "string":
        return made("string", { type: "string" });
      default: {
        const format = name !== "date" || namespaces.some((one) => one.startsWith("iso")) ? formatOf(name) : undefined;
        if (format) return made("string", { type: "string", format });
        if (/^u?int(?:32)?$/.test(name)) return made("other", { type: "integer" });
        return PLAIN_TYPES.has(name)
          ? made("other", { type: name as TypeName })
          : { ...UNREAD, isCustom: BEYOND_JSON.test(name) };
      }
    }
  }

  #preprocessed(convert: Value, slot: Slot): ZodType {
    const type = wrapped(this.typeAt(slot), slot);
    const helper = helperOf(convert);
    const preprocessors = [convert, ...(type.preprocessors ?? [])];
    if (!helper) return { ...refinedBy(type, convert), isConverted: true, preprocessors };
    if (helper.name === "withSafeKeys") return refinedBy(type, convert);
    if (helper.name === "withoutObjects") return { ...type, refusesObjects: true };
    return helper.name === "withChecks" ? helper.args.slice(1).reduce(refinedBy, type) : type;
  }

  #applyMethod(receiver: Slot, step: Step): ZodType {
    const type = this.typeAt(receiver);
    const [first = NOTHING] = step.args;
    const inner = wrapped(type, receiver);
    switch (step.name) {
      case "optional":
      case "exactOptional":
        return { ...inner, isOptional: true };
      case "nonoptional":
        return { ...inner, isOptional: false };
      case "nullable":
        return withKeywords(inner, { "x-nullable": true });
      case "nullish":
        return { ...withKeywords(inner, { "x-nullable": true }), isOptional: true };
      case "default":
      case "prefault":
        return { ...withKeywords(inner, { default: dataOf(first.value) ?? null }), isOptional: true };
      case "catch":
        // It takes anything, and a stricter schema inside would only swap more values for the fallback.
        return {
          ...UNREAD,
          json: { description: type.json.description },
          isOptional: true,
          isCustom: true,
          isCaught: type.kind !== "any",
        };
      case "brand":
      case "readonly":
      case "register":
      case "overwrite":
        return inner;
      case "refine":
      case "superRefine":
      case "transform":
      case "pipe": {
        // No text is left of `z.union([z.string(), z.number()]).transform(Number)`.
        const isNumeric =
          type.anyOf &&
          step.name === "transform" &&
          first.at &&
          textOf(first.at)
            .split(/\W/)
            .some((word) => MAKES_NUMBER.test(word));
        return {
          ...(isNumeric ? withKeywords(inner, { format: CUSTOM_FORMAT }) : refinedBy(inner, first.value)),
          userCode: [...(type.userCode ?? []), { method: step.name, given: first.value }],
        };
      }
      case "array":
        return { ...UNREAD, kind: "other", json: { type: "array" }, items: receiver };
      case "rest":
        return { ...type, items: first };
      case "or":
        return { ...UNREAD, kind: "other", anyOf: [receiver, first] };
      case "and":
        return { ...UNREAD, kind: "other", allOf: [receiver, first] };
      case "keyof":
        return type.fields && !type.isPartial
          ? { ...UNREAD, kind: "other", json: listOf([...type.fields.keys()]) }
          : UNREAD;
      case "extract":
      case "exclude": {
        const named = membersOf(first.value);
        const kept = type.json.enum?.filter((one) => named.includes(one) === (step.name === "extract"));
        return kept && named.length > 0 && !named.includes(undefined) ? withKeywords(type, { enum: kept }) : UNREAD;
      }
      case "removeDefault":
      case "unwrap":
        return type.wrappedAt && !type.json["x-nullable"] ? this.typeAt(type.wrappedAt) : UNREAD;
      default:
        return (type.fields && this.#reshape(type, step)) ?? checkedBy(type, step) ?? UNREAD;
    }
  }

  #reshape(type: ZodType, { name, args: [first = NOTHING] }: Step): ZodType | undefined {
    const fields = [...(type.fields ?? [])];
    const mask = is(first.value, "object") && first.value.spreads.length === 0 ? first.value.props : undefined;
    const joined = (other: Partial<Shape>): ZodType => ({
      ...type,
      fields: new Map([...fields, ...(other.fields ?? [])]),
      isPartial: type.isPartial || other.isPartial || !other.fields,
    });
    switch (name) {
      case "strict":
      case "passthrough":
      case "loose":
      case "nonstrict":
        return { ...type, kind: "object", rest: name !== "strict" };
      case "strip":
        // Written out, it is as deliberate as a passthrough, and lets no key through.
        return { ...type, kind: "other", rest: true };
      case "catchall":
        return { ...type, rest: first };
      case "extend":
      case "safeExtend":
      case "augment":
        return joined(this.shapeOf(first.value));
      case "merge": {
        const other = this.typeAt(first);
        return { ...joined(other), rest: other.rest, trail: [...type.trail, ...other.trail] };
      }
      case "pick":
      case "omit":
        return mask && { ...type, fields: new Map(fields.filter(([key]) => !!mask.get(key) === (name === "pick"))) };
      case "partial":
      case "required": {
        if (first.value !== undefined && !mask) return undefined;
        const changed = fields.map(([key, field]): [string, Field] => [
          key,
          !mask || mask.get(key) ? { ...field, isOptional: name === "partial" } : field,
        ]);
        return { ...type, fields: new Map(changed) };
      }
      default:
        return undefined;
    }
  }
}
