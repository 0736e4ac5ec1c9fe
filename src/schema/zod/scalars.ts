import { allowsType, getOwn, typeOfValue } from "../json.js";
import { compilePattern } from "../patterns.js";
import { isPortable } from "../portable.js";
import type { Json, NamedPattern, SchemaObject } from "../types.js";
import { showKeywords } from "./annotations.js";
import { call, type Check, type Context, type Keyword, type Types, type Unchecked, zod4Minor } from "./context.js";
import { FORMATS } from "./formats.js";
import { unionOf, viaLibrary } from "./library.js";
import { testCode, testOf } from "./string-tests.js";
import { list, literal, regexLiteral } from "./text.js";

const SINCE_ZOD_3_23 = new Set(["date", "time", "duration"]);

/** The call that applies a pattern which clients are not told of. */
function refinement(named: NamedPattern, maxLength: number | undefined, { module }: Context): string {
  const test = testOf(named);
  const code = test
    ? testCode(test, maxLength, (helper) => module.helper(helper))
    : `(text) => ${module.pattern(named)}.test(text)`;
  return `.refine(${code}, ${literal(named.message)})`;
}

export function convertString(node: SchemaObject, context: Context): string {
  const { z, module, options } = context;
  const added = node["x-patterns"] ?? [];
  const { minLength = 0 } = node;
  // The limit that comes with one of our patterns is a part of its test.
  const maxLength = added.some((named) => named.setsMaxLength) ? undefined : node.maxLength;
  // Some versions of Zod throw on such a range.
  if (minLength > (maxLength ?? Infinity)) return `${z}.string().refine(() => false, "minLength is above maxLength")`;
  let patterns = "";
  const regex = node.pattern === undefined ? undefined : compilePattern(node.pattern);
  if (regex) patterns += `.regex(${regexLiteral(regex)})`;
  const isShown = (named: NamedPattern): boolean =>
    !testOf(named) && (!options.advertised || (isPortable(named.source) && !options.hidesPatterns));
  for (const named of added.filter(isShown)) patterns += `.regex(${module.pattern(named)}, ${literal(named.message)})`;

  const plain = viaLibrary({ type: "string", minLength: minLength || undefined, maxLength }, context) + patterns;
  const format = options.formats ? getOwn(FORMATS, node.format ?? "") : undefined;
  // Before 4.5, Zod counts an emoji as two characters.
  const zodCountsRight = (minLength <= 1 && maxLength === undefined) || (zod4Minor(context) ?? 0) >= 5;

  let code = zodCountsRight
    ? plain
    : `${z}.string()${patterns}.superRefine(${call(context, "lengthInCharacters", minLength, maxLength)})`;
  // A node with one of our patterns and no limit has a `minLength` above that limit.
  const longest = node.maxLength ?? Number.MAX_SAFE_INTEGER;
  for (const named of added) if (!isShown(named)) code += refinement(named, longest, context);
  if (format) code += `.refine(${module.helper(format[0])}, ${literal(`Expected ${format[1]}`)})`;
  if (!options.advertised || options.zod === 4) {
    const hidden: Keyword[] = zodCountsRight ? ["format"] : ["minLength", "maxLength", "format"];
    return code + showKeywords({ ...node, maxLength }, hidden, context);
  }
  const method = format?.[2];
  const hasMethod = method && (!SINCE_ZOD_3_23.has(method) || /^3\.2[3-9]\./.test(options.zodVersion ?? ""));
  return hasMethod || !zodCountsRight
    ? call(context, "advertisedAs", hasMethod ? `${plain}.${method}()` : plain, code)
    : code;
}

export function convertNumber(node: SchemaObject, type: "number" | "integer", context: Context): string {
  const { options } = context;
  const format = options.formats ? node.format : undefined;
  const { exclusiveMinimum, exclusiveMaximum, multipleOf } = node;
  const minimum = format === "int32" ? Math.max(node.minimum ?? -Infinity, -(2 ** 31)) : node.minimum;
  const maximum = format === "int32" ? Math.min(node.maximum ?? Infinity, 2 ** 31 - 1) : node.maximum;
  const isInteger = type === "integer" || format === "int32" || format === "int64";
  // Zod 4's .int() refuses 2^53 and beyond.
  const isSafe = (bound: number | undefined): boolean => Math.abs(bound ?? Infinity) <= Number.MAX_SAFE_INTEGER;
  const zodKnowsIntegers =
    options.zod === 3 || (isSafe(minimum ?? exclusiveMinimum) && isSafe(maximum ?? exclusiveMaximum));

  let code = viaLibrary({ type: isInteger && zodKnowsIntegers ? "integer" : "number", minimum, maximum }, context);
  if (exclusiveMinimum !== undefined) code += `.gt(${literal(exclusiveMinimum)})`;
  if (exclusiveMaximum !== undefined) code += `.lt(${literal(exclusiveMaximum)})`;
  if (multipleOf !== undefined) {
    const actual = `${code}.superRefine(${call(context, "multipleOfStep", multipleOf)})`;
    code =
      options.advertised && options.zod === 3
        ? call(context, "advertisedAs", `${code}.multipleOf(${multipleOf})`, actual)
        : actual;
  }
  if (!isInteger || zodKnowsIntegers) return code + showKeywords(node, ["multipleOf"], context);
  return `${code}.refine(Number.isInteger, "Expected an integer")${showKeywords({ type: "integer", multipleOf }, ["type", "multipleOf"], context)}`;
}

/** `const` or `enum`, less the values that are not of the allowed types. */
export function convertValues(listed: Json[], types: Types, context: Context): Unchecked {
  const { z } = context;
  const values = [...new Set(listed)].filter((value) => !types || allowsType(types, typeOfValue(value)));
  if (values.some((value) => typeof value === "object" && value !== null)) {
    const check: Check = { code: call(context, "equalsOneOf", literal(values)), keywords: ["enum", "const"] };
    return { code: `${z}.unknown()`, checks: [check] };
  }
  const others = values.filter((value) => value !== null);
  if (others.length === 0) return { code: values.length > 0 ? `${z}.null()` : `${z}.never()`, checks: [] };
  const code =
    others.length > 1 && others.every((value) => typeof value === "string")
      ? `${z}.enum(${list(others.map(literal))})`
      : unionOf(
          others.map((value) => `${z}.literal(${literal(value)})`),
          context,
        );
  return { code: others.length < values.length ? `${code}.nullable()` : code, checks: [] };
}
