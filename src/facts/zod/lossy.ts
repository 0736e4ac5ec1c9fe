import { callValue } from "../../interpret/calls.js";
import type { Machine } from "../../interpret/machine.js";
import { STATEMENT_STEPS } from "../../interpret/modules.js";
import { trace } from "../../interpret/trace.js";
import { is, optionsOf, truthOf, type Value } from "../../interpret/values.js";
import type { LossyConversion } from "../../model/zod.js";
import { acceptsText } from "../accepted-text.js";
import { nameOf } from "../steps.js";
import { helperOf } from "./checks.js";
import { TypeReader } from "./type-reader.js";
import type { ZodType } from "./zod-type.js";

const OBJECT_AS_TEXT: LossyConversion = {
  effect: 'takes an object, and turns it into "[object Object]"',
  advice: "Convert numbers only, as with `z.union([z.string(), z.number()]).transform(String)`.",
  admits: "object",
};
const NOTHING_AS_TEXT: LossyConversion = {
  effect: 'may be left out, and is then "undefined"',
  advice: OBJECT_AS_TEXT.advice,
  isOfAbsence: true,
  passesGuard: true,
};
const BOOLEAN_ADVICE = 'Use `z.boolean()`, or convert "true" and "false" alone and leave other values as they are.';
const FALSE_AS_TRUE: LossyConversion = {
  effect: 'takes any value, and turns "false" into true',
  passesGuard: true,
  advice: BOOLEAN_ADVICE,
  admits: "string",
};
const TEXT_AS_BOOLEAN: LossyConversion = {
  effect: "takes any text, and turns it into a boolean",
  advice: BOOLEAN_ADVICE,
  admits: "string",
};
const TEXT_AS_NUMBER: LossyConversion = {
  effect: "takes text that is no number, and puts a number in its place",
  advice: "Use `z.coerce.number()`, which refuses such text.",
  admits: "string",
};
const CAUGHT: LossyConversion = {
  effect: "takes any value, as `.catch()` puts another in the place of a bad one",
  effectBehindGuard: "is checked by the guard, and `.catch()` still swaps a bad value that looks convertible",
  advice: "Use `.default()`, which fills in a missing value and refuses a bad one.",
};

/** What a function of the user's gives for one value. */
export function resultOf(m: Machine, callee: Value, argument: Value): Value {
  if (!is(callee, "function")) return undefined;
  const { at } = callee;
  return trace(m, { at, steps: STATEMENT_STEPS }, () => callValue(m, at, callee, [argument])).result;
}

/** Whether a string is sure to pass all checks of a type. */
function passes(types: TypeReader, type: ZodType, text: string): boolean {
  // A refinement or a transform sets a format of its own, and is looked at apart.
  const { format } = (type.wrappedAt ? types.typeAt(type.wrappedAt) : type).json;
  const isPassed = ({ method, given }: NonNullable<ZodType["userCode"]>[number]): boolean =>
    method === "transform" ||
    // What one of our own tests refuses is among the type's keywords.
    (method === "refine" && (!!helperOf(given) || truthOf(resultOf(types.m, given, text)) === true));
  return (
    acceptsText({ properties: { text: { ...type.json, format } } }, ["text"], [text]) &&
    (type.userCode ?? []).every(isPassed)
  );
}

function coercionOf(types: TypeReader, type: ZodType): LossyConversion | undefined {
  if (type.json.type === "boolean") return FALSE_AS_TRUE;
  if (type.kind !== "string") return undefined;
  if (!type.refusesObjects && passes(types, type, "[object Object]")) return { ...OBJECT_AS_TEXT, isCoercion: true };
  // From 4.4 an object refuses a missing key before the key's own schema sees it, unless that is behind `z.preprocess`.
  const version = types.m.project.pkg.dependency("zod")?.version ?? "";
  const mayBeAbsent = !type.isOptional && (type.refusesObjects || /^(?:3|4\.[0-3])\./.test(version));
  return mayBeAbsent && passes(types, type, "undefined") ? NOTHING_AS_TEXT : undefined;
}

const isStringified = (value: Value): boolean =>
  nameOf(value).startsWith("String()") || (is(value, "opaque") && value.origin.op === "text");

/** Tries a `z.preprocess` function on one value of the wrong type. */
function preprocessingOf(types: TypeReader, type: ZodType, convert: Value): LossyConversion | undefined {
  const { m } = types;
  const always = (sample: Value, test: (result: Value) => boolean): boolean =>
    optionsOf(resultOf(m, convert, sample)).every(test);
  switch (type.json.enum ? undefined : type.json.type) {
    case "string": {
      const stringifies = is(convert, "function")
        ? always(m.object(convert.at), isStringified)
        : nameOf(convert) === "String";
      return stringifies && passes(types, type, "[object Object]") ? OBJECT_AS_TEXT : undefined;
    }
    case "boolean":
      if (nameOf(convert) === "Boolean" || always("false", (result) => result === true)) return FALSE_AS_TRUE;
      return always("maybe", (result) => typeof result === "boolean") ? TEXT_AS_BOOLEAN : undefined;
    case "number":
    case "integer":
      return always("many", Number.isFinite) ? TEXT_AS_NUMBER : undefined;
    default:
      return undefined;
  }
}

/** `"12"` to 12 loses nothing. */
export function lossOf(types: TypeReader, type: ZodType): LossyConversion | undefined {
  if (type.isCaught) return CAUGHT;
  if (type.idleKeyword && !type.userCode && type.kind !== "unread") {
    const effect = `has its \`${type.idleKeyword}\` from metadata, which checks nothing`;
    return { effect, advice: "Say it with Zod's own methods." };
  }
  if (!type.isConverted) return undefined;
  const isCoerced = type.own[0]?.namespaces.some((name) => name.startsWith("coerce"));
  const [convert] = type.preprocessors ?? [];
  return (isCoerced && coercionOf(types, type)) || (convert ? preprocessingOf(types, type, convert) : undefined);
}
