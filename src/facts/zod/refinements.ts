import type { Machine } from "../../interpret/machine.js";
import { truthOf, type Value } from "../../interpret/values.js";
import { Attached } from "../../model/attached.js";
import { TRAVERSALS } from "../file-paths.js";
import { ALL_SAMPLES } from "../sinks/syntax.js";
import { helperOf } from "./checks.js";
import { resultOf } from "./lossy.js";
import type { TypeReader } from "./type-reader.js";
import { CUSTOM_FORMAT, type ZodType } from "./zod-type.js";

const passedByCheck = new Attached<object, string[]>();

function textsPassing(m: Machine, check: Value): string[] {
  if (typeof check !== "object" || !check) return [];
  let texts = passedByCheck.get(check);
  if (!texts) {
    // A function that cannot be worked out for one string is not tried on the rest.
    const isReadable = truthOf(resultOf(m, check, "a")) !== undefined;
    const samples = isReadable ? [...TRAVERSALS, ...ALL_SAMPLES] : [];
    passedByCheck.set(check, (texts = samples.filter((text) => truthOf(resultOf(m, check, text)) === true)));
  }
  return texts;
}

/** The harmful strings that each `.refine` of a string is sure to let through. Any other code of the user's is trusted. */
export function harmPassing(
  types: TypeReader,
  { kind, json, userCode = [], wrappedAt, isConverted }: ZodType,
): string[] {
  if (kind !== "string" || json.format !== CUSTOM_FORMAT || isConverted || !wrappedAt) return [];
  const isOnlyRefined = userCode.every(({ method }) => method === "refine") && !types.typeAt(wrappedAt).json.format;
  // What our own tests refuse is in the type's patterns.
  const [first = [], ...others] = userCode
    .filter(({ given }) => isOnlyRefined && !helperOf(given))
    .map(({ given }) => textsPassing(types.m, given));
  return first.filter((text) => others.every((texts) => texts.includes(text)));
}
