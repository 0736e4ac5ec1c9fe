import type { Machine } from "../../interpret/machine.js";
import { is, truthOf, type Value } from "../../interpret/values.js";
import { isFunction, isMember, keyName, parentOf } from "../../syntax/ast.js";
import { referencesTo } from "../../syntax/references.js";
import { TRAVERSALS } from "../file-paths.js";
import { ALL_SAMPLES } from "../sinks/syntax.js";
import { helperOf } from "./checks.js";
import { resultOf } from "./lossy.js";
import type { TypeReader } from "./type-reader.js";
import { CUSTOM_FORMAT, type ZodType } from "./zod-type.js";
import { perObject } from "../../workspace/cache.js";

const passedBy = perObject((check: Extract<Value, object>, m: Machine): string[] => {
  // A function that cannot be worked out for one string is not tried on the rest.
  const isReadable = truthOf(resultOf(m, check, "a")) !== undefined;
  const samples = isReadable ? [...TRAVERSALS, ...ALL_SAMPLES] : [];
  return samples.filter((text) => truthOf(resultOf(m, check, text)) === true);
});

const textsPassing = (m: Machine, check: Value): string[] =>
  typeof check === "object" && check ? passedBy(check, m) : [];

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

/** The keys that a function takes from its first argument, with undefined for any other use of it. */
function keysTakenBy(check: Value): (string | undefined)[] {
  const first = is(check, "function") && isFunction(check.at.node) ? check.at.node.params[0] : undefined;
  if (first?.type === "ObjectPattern")
    return first.properties.map((one) => (one.type === "RestElement" ? undefined : keyName(one.key, one.computed)));
  if (first?.type !== "Identifier" || !is(check, "function")) return [undefined];
  return referencesTo({ ...check.at, node: first }, first.name).map((use) => {
    const { node } = parentOf(use);
    return isMember(node) && node.object === use.node ? keyName(node.property, node.computed) : undefined;
  });
}

export const keysRefined = ({ userCode = [] }: ZodType): string[][] =>
  userCode
    .filter(({ method }) => /refine$/i.test(method))
    .map(({ given }) => keysTakenBy(given))
    .filter((keys): keys is string[] => !keys.includes(undefined));
