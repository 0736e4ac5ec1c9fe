import { firstOfEach } from "../collections.js";
import { getOwn } from "../json.js";
import { literalsOf } from "../policy/nodes.js";
import type { Schema, SchemaObject } from "../types.js";
import { acceptsAll, followReferences, isScalar, keywordsOf, targetOf, typesOf } from "./analyse.js";
import { showKeywords } from "./annotations.js";
import { demandsOf } from "./composition.js";
import { call, type Context, type Expression } from "./context.js";
import { refine, safeKeysCheck } from "./convert.js";
import { mergeMembers } from "./merge.js";
import { convertObject } from "./objects.js";

/** A root as a real ZodObject, which is all that the SDK advertises. Undefined for a schema that is not about objects. */
export function convertAdvertisedRoot(
  schema: Schema,
  name: string,
  context: Context,
): (Expression & { hasRootChecks: boolean }) | undefined {
  if (schema === false || typesOf(schema, context)?.includes("object") === false) return undefined;
  const merged = mergeMembers(unwrap(schema === true ? {} : schema, context), context).node;
  if (literalsOf(merged)) return undefined;
  const node = guardProperties(listBranchProperties(merged, context), context);

  const object = convertObject(node, name, context, true);
  const demands = demandsOf(node, { name, within: ["object"] }, context);
  const checks = [
    ...safeKeysCheck(node, ["object"], context),
    ...object.checks,
    ...demands.map((demand) => demand.asCheck()),
  ];
  const codes = checks.map((check) => check.code);
  const code =
    codes.length > 0 && context.options.zod === 3
      ? call(context, "refineObject", object.code, codes.join(", "))
      : refine(object.code, codes);
  const shown = showKeywords(
    node,
    checks.flatMap((check) => check.keywords),
    context,
  );
  return { code: code + shown, hasShape: true, hasRootChecks: codes.length > 0 };
}

/** The schema that a root only points to. */
function unwrap(node: SchemaObject, context: Context): SchemaObject {
  const keywords = keywordsOf(node).filter((keyword) => keyword !== "type" && keyword !== "x-safe-keys");
  const inner =
    keywords.length === 1 ? (targetOf(node, context) ?? (node.allOf?.length === 1 && node.allOf[0])) : undefined;
  if (typeof inner !== "object") return node;
  return unwrap({ ...inner, "x-safe-keys": node["x-safe-keys"] ?? inner["x-safe-keys"] }, context);
}

/** Declares the properties that every branch of a union either declares or refuses, so that clients and types see them. */
function listBranchProperties(node: SchemaObject, context: Context): SchemaObject {
  const branches = (node.oneOf ?? node.anyOf ?? []).map((branch) => followReferences(branch, context));
  const properties = new Map(Object.entries(node.properties ?? {}));
  for (const key of new Set(branches.flatMap((branch) => Object.keys(branch.properties ?? {})))) {
    const own = properties.get(key);
    if (
      own === undefined
        ? !acceptsAll(node.additionalProperties) || node.unevaluatedProperties !== undefined
        : !acceptsAll(own)
    )
      continue;
    const found = branches.flatMap((branch) => getOwn(branch.properties, key) ?? []);
    const variants = firstOfEach(found, (variant) => JSON.stringify(variant));
    const isCovered = branches.every(
      (branch) =>
        getOwn(branch.properties, key) !== undefined ||
        (branch.additionalProperties === false && !branch.patternProperties),
    );
    const description = variants.map((variant) => followReferences(variant, context).description).find(Boolean);
    if (isCovered)
      properties.set(key, variants.length === 1 ? (variants[0] as Schema) : { anyOf: variants, description });
    else properties.set(key, { description });
  }
  return { ...node, properties: Object.fromEntries(properties) };
}

/** On Zod 4 a root's checks see the parsed copy, which has lost the unsafe keys of its objects. So each looks for itself. */
function guardProperties(node: SchemaObject, context: Context): SchemaObject {
  if (!node["x-safe-keys"] || context.options.zod === 3) return node;
  const guard = (schema: Schema): Schema =>
    typeof schema === "boolean" || acceptsAll(schema) || isScalar(typesOf(schema, context))
      ? schema
      : { ...schema, "x-safe-keys": true };
  return {
    ...node,
    properties: Object.fromEntries(Object.entries(node.properties ?? {}).map(([key, schema]) => [key, guard(schema)])),
    additionalProperties: node.additionalProperties && guard(node.additionalProperties),
  };
}
