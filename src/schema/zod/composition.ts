import type { Schema, SchemaObject } from "../types.js";
import {
  acceptsAll,
  discriminatorOf,
  followReferences,
  haveDistinctTypes,
  intersect,
  keywordsOf,
  typesOf,
} from "./analyse.js";
import { call, type Check, type Context, isEnforced, type Keyword, type Unchecked, type Use } from "./context.js";
import { unionOf } from "./library.js";
import { convertReference } from "./references.js";
import { list, literal } from "./text.js";

/** One of the things that a node asks of its whole value. It can be a check on another schema, and some can stand alone. */
interface Demand {
  asCheck(): Check;
  asSchema?(): Unchecked;
}

export function demandsOf(node: SchemaObject, use: Use, context: Context): Demand[] {
  const convert = (schema: Schema): string => context.convert(schema, use).code;
  const demands: Demand[] = [];
  const addCheck = (code: () => string, ...keywords: Keyword[]): void =>
    void demands.push({ asCheck: () => ({ code: code(), keywords }) });

  if (node.$ref !== undefined) demands.push(referenceDemand(node, use, context));
  for (const member of node.allOf ?? []) {
    if (acceptsAll(member)) continue;
    // Each required key that has an alias is such a member.
    const choices = typeof member === "object" && keywordsOf(member).join() === "anyOf" ? member.anyOf : undefined;
    if (choices && keyListsOf(choices, use)) {
      demands.push(unionDemand(choices, "allOf", false, use, context));
      continue;
    }
    demands.push({
      asSchema: () => ({ ...context.convert(member, use), checks: [] }),
      asCheck: () => ({ code: call(context, "alsoMatches", convert(member)), keywords: ["allOf"] }),
    });
  }
  if (node.anyOf) demands.push(unionDemand(node.anyOf, "anyOf", false, use, context));
  if (node.oneOf) demands.push(unionDemand(node.oneOf, "oneOf", isEnforced(node, "oneOf"), use, context));

  const { not = false, if: test = true, then = true, else: otherwise = true } = node;
  if (isEnforced(node, "not")) {
    const keys = mentionedKeys([not], context);
    addCheck(
      () => call(context, "neverMatches", convert(not), keys && literal(`Not allowed as given: ${keys}`)),
      "not",
    );
  }
  if (isEnforced(node, "if") && !(acceptsAll(then) && acceptsAll(otherwise))) {
    const code = (): string =>
      call(context, "ifMatches", convert(test), convert(then), acceptsAll(otherwise) ? undefined : convert(otherwise));
    addCheck(code, "if", "then", "else");
  }
  return demands;
}

function referenceDemand(node: SchemaObject, { within }: Use, context: Context): Demand {
  const asCheck = (): Check => ({
    code: call(context, "alsoMatches", convertReference(node, context).code),
    keywords: [],
  });
  const types = typesOf({ $ref: node.$ref }, context);
  // The target is converted once for all its uses, so it cannot be narrowed to the types of this one.
  const fits =
    within === undefined || (types !== undefined && types.every((type) => intersect([type], within)?.[0] === type));
  return fits ? { asCheck, asSchema: () => ({ ...convertReference(node, context), checks: [] }) } : { asCheck };
}

/** The keys that each branch of a union on an object requires, where that is all that they say. */
function keyListsOf(branches: Schema[], use: Use): string[][] | undefined {
  const lists = branches.map((branch) =>
    typeof branch === "object" && keywordsOf(branch).join() === "required" ? branch.required : undefined,
  );
  return use.within?.join() === "object" && lists.every((keys) => keys !== undefined) ? lists : undefined;
}

function unionDemand(branches: Schema[], keyword: Keyword, isExclusive: boolean, use: Use, context: Context): Demand {
  const keyLists = keyListsOf(branches, use);
  if (keyLists) {
    const helper = isExclusive ? "exactlyOneOfKeys" : "atLeastOneOfKeys";
    return { asCheck: () => ({ code: call(context, helper, keyLists.map(literal).join(", ")), keywords: [keyword] }) };
  }

  const hint = (): string | undefined => {
    const keys = mentionedKeys(branches, context);
    return keys && literal(keys);
  };
  const check = (options: string[]): Check => ({
    code: isExclusive
      ? call(context, "matchesOneOf", list(options), hint())
      : call(context, "matchesAnyOf", list(options)),
    keywords: [keyword],
  });
  return {
    asCheck: () => check(branches.map((branch) => context.convert(branch, use).code)),
    asSchema() {
      const expressions = branches.map((branch) => context.convert(branch, use));
      const options = expressions.map(({ code }) => code);
      const areObjects = branches.every(
        (branch) => intersect(typesOf(branch, context), use.within)?.join() === "object",
      );
      const key = areObjects && branches.length > 1 ? discriminatorOf(branches, context) : undefined;
      if (key !== undefined && expressions.every(({ hasShape }) => hasShape)) {
        return { code: `${context.z}.discriminatedUnion(${literal(key)}, ${list(options)})`, checks: [] };
      }
      const canOverlap = key === undefined && branches.length > 1 && !haveDistinctTypes(branches, use.within, context);
      if (!isExclusive || !canOverlap) return { code: plainUnion(options, context), checks: [] };
      // Only a real union is advertised; the helper has the merit of parsing each branch once.
      if (context.options.advertised)
        return { code: unionOf(options, context), checks: [{ ...check(options), keywords: [] }] };
      return { code: call(context, "exclusiveUnion", list(options), hint()), checks: [] };
    },
  };
}

/** A union, with `.nullable()` for a branch that is null. */
export function plainUnion(options: string[], context: Context): string {
  const others = options.filter((code) => code !== `${context.z}.null()`);
  return others.length > 0 && others.length < options.length
    ? `${unionOf(others, context)}.nullable()`
    : unionOf(options, context);
}

/** The keys that decide these schemas, for a message that has no one field to point at. */
function mentionedKeys(schemas: Schema[], context: Context): string | undefined {
  const nodes = schemas.map((schema) => followReferences(schema, context));
  const branches = nodes.flatMap((node) => node.anyOf ?? []).map((branch) => followReferences(branch, context));
  const keys = [...nodes, ...branches].flatMap((node) => node.required ?? Object.keys(node.properties ?? {}));
  return [...new Set(keys)].slice(0, 10).join(", ") || undefined;
}
