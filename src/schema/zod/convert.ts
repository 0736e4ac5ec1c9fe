import { literalsOf } from "../policy/nodes.js";
import type { Schema, SchemaObject, TypeName } from "../types.js";
import { constrains, declaredTypes, intersect, isScalar, KEYWORDS_OF, typesOf } from "./analyse.js";
import { annotate, showKeywords } from "./annotations.js";
import { convertArray } from "./arrays.js";
import { demandsOf, plainUnion } from "./composition.js";
import {
  call,
  type Check,
  type Context,
  countStep,
  type Expression,
  type Types,
  type Unchecked,
  type Use,
} from "./context.js";
import { viaLibrary } from "./library.js";
import { mergeMembers } from "./merge.js";
import { convertObject } from "./objects.js";
import { convertNumber, convertString, convertValues } from "./scalars.js";
import { literal, pascalCase } from "./text.js";

const CONSTRAINABLE = ["string", "number", "array", "object"] as const;

/** A subschema at one of its uses. What is worth a name is marked, so that a second use can share it. */
export function convertUse(schema: Schema, use: Use, context: Context, isOptional = false): Expression {
  const { code, hasShape } = convertNode(schema, use, context);
  const isWorthNaming = code.length > 240 || (code.length > 64 && /\.(?:object\(\{ |enum\()/.test(code));
  // Every ID of one form is the same code, so it is named after its pattern and not after its first use.
  const form = typeof schema === "object" && schema.type === "string" ? schema["x-patterns"]?.[0]?.name : undefined;
  const name = pascalCase(form?.toLowerCase() ?? use.name);
  const shared = isWorthNaming || form ? context.module.fragment(code, `${name}Schema`) : code;
  return annotate({ code: shared, hasShape }, schema, context, isOptional);
}

/** A node without its annotations. */
export function convertNode(schema: Schema, use: Use, context: Context): Expression {
  if (schema === false) return { code: `${context.z}.never()` };
  countStep(context);
  const { node, merged } = mergeMembers(schema === true ? {} : schema, context);
  const entered = merged.filter((member) => !context.merging.has(member));
  for (const member of entered) context.merging.add(member);
  context.depth++;
  const expression = convertExtensions(node, use, context);
  context.depth--;
  for (const member of entered) context.merging.delete(member);
  return expression;
}

function convertExtensions(node: SchemaObject, use: Use, context: Context): Expression {
  if (node["x-nullable"]) {
    const inner = convertNode({ ...node, "x-nullable": undefined }, use, context);
    const needsNull = use.within?.includes("null") !== false && !inner.code.endsWith(".nullable()");
    return needsNull ? { code: `${inner.code}.nullable()` } : inner;
  }
  if (node["x-digits-to-number"]) {
    const unconverted = { ...node, "x-digits-to-number": undefined };
    const code = `${convertNode(unconverted, use, context).code}.transform(${context.module.helper("digitsToNumber")})`;
    // The number is parsed again where the SDK and the handler both validate, so it must be within the bounds now.
    if (!/inimum|aximum|multipleOf/.test(JSON.stringify(node))) return { code };
    const asNumber = context.convert(unconverted, { ...use, within: ["number"] }).code;
    return { code: `${code}.superRefine(${call(context, "ifOfType", literal("number"), asNumber)})` };
  }
  return convertKeywords(node, use, context);
}

/** One part of a node becomes the Zod schema, which gives the type. The other parts become checks on it. */
function convertKeywords(node: SchemaObject, use: Use, context: Context): Expression {
  const types = intersect(typesOf(node, context), use.within);
  if (types?.length === 0) return { code: `${context.z}.never()` };
  const values = literalsOf(node);
  const hasOwnKeywords = (types ?? CONSTRAINABLE).some((type) => constrains(node, type));
  const within = values || hasOwnKeywords ? types : intersect(declaredTypes(node), use.within);
  const demands = demandsOf(node, { name: use.name, within }, context);
  const promoted = values || hasOwnKeywords ? undefined : demands.find((demand) => demand.asSchema);

  const base =
    promoted?.asSchema?.() ??
    (values ? convertValues(values, types, context) : convertTypes(node, types, use.name, context));
  const checks = [...safeKeysCheck(node, types, context), ...base.checks];
  if (values && hasOwnKeywords) {
    const { code } = withChecks(convertTypes(node, types, use.name, context), node, types, context);
    checks.push({ code: call(context, "alsoMatches", code), keywords: [] });
  }
  if (node.enum && node.const !== undefined)
    checks.push({ code: call(context, "equalsOneOf", literal(node.enum)), keywords: [] });
  for (const demand of demands) if (demand !== promoted) checks.push(demand.asCheck());
  return withChecks({ ...base, checks }, node, types, context);
}

function convertTypes(node: SchemaObject, types: Types, name: string, context: Context): Unchecked {
  const checked = (type: TypeName): string =>
    withChecks(convertType(node, type, name, context), node, [type], context).code;
  if (types?.length === 1) return convertType(node, types[0] as TypeName, name, context);
  if (types) return { code: plainUnion(types.map(checked), context), checks: [] };

  // Without `type`, each keyword constrains the values of its own type and lets the others pass.
  const constrained = CONSTRAINABLE.filter((type) => constrains(node, type));
  const codes = constrained.map(checked);
  const checks = constrained.map((type, index) => ({
    code: call(context, "ifOfType", literal(type), codes[index]),
    keywords: KEYWORDS_OF[type],
  }));
  const unknown = { code: `${context.z}.unknown()`, checks };
  if (codes.length !== 1 || !context.options.advertised || context.options.zod === 4) return unknown;
  return {
    code: call(context, "advertisedAs", codes[0], withChecks(unknown, node, undefined, context).code),
    checks: [],
  };
}

function convertType(node: SchemaObject, type: TypeName, name: string, context: Context): Unchecked {
  if (type === "object") return convertObject(node, name, context);
  if (type === "array") return convertArray(node, name, context);
  if (type === "string") return { code: convertString(node, context), checks: [] };
  if (type === "number" || type === "integer") return { code: convertNumber(node, type, context), checks: [] };
  return { code: viaLibrary({ type }, context), checks: [] };
}

export function safeKeysCheck(node: SchemaObject, types: Types, context: Context): Check[] {
  return node["x-safe-keys"] && !isScalar(types)
    ? [{ code: context.module.helper("refuseUnsafeKeys"), keywords: [] }]
    : [];
}

function withChecks(base: Unchecked, node: SchemaObject, types: Types, context: Context): Expression {
  if (base.checks.length === 0) return base;
  const codes = base.checks.map((check) => check.code);
  // A refinement sees Zod's copy of the value, which is the value itself only for these.
  const seesInput =
    base.code === `${context.z}.unknown()` ||
    (isScalar(types) && !node.$ref && !node.allOf && !node.anyOf && !node.oneOf);
  const code = seesInput ? refine(base.code, codes) : call(context, "withChecks", base.code, codes.join(", "));
  return {
    code:
      code +
      showKeywords(
        node,
        base.checks.flatMap((check) => check.keywords),
        context,
      ),
  };
}

export function refine(code: string, checks: string[]): string {
  return code + checks.map((check) => `.superRefine(${check})`).join("");
}
