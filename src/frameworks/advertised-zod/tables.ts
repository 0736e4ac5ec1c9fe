import { namedProperties, valueOfBinding, variablesInSight } from "../../interpret/in-sight.js";
import type { Scope } from "../../interpret/scope.js";
import { is, ownValue, present, type Value } from "../../interpret/values.js";
import type { Code } from "../../model/enforcement.js";

const keysHolding = (entry: Value, wanted: Value): string[] =>
  namedProperties(entry).flatMap(([key, part]) => (part === wanted ? [key] : []));

/**
 * What can follow a list or a map of tools and a dot, to give one tool's Zod: `find((tool) => tool.name === name)?.schema`.
 * `code` is how the name is written there.
 */
export function lookupsIn(table: Value, name: string, code: Code, zod: Value): Code[] {
  if (is(table, "map")) {
    const entry = present(table.entries.get(name));
    return entry === zod ? [`get(${code})`] : keysHolding(entry, zod).map((key) => `get(${code})?.${key}`);
  }
  if (!is(table, "array")) return [];
  const entries = table.items.map(present);
  const item = /\btool\b/.test(code) ? "entry" : "tool";
  return entries.flatMap((entry) =>
    keysHolding(entry, zod).flatMap((schemaKey) =>
      keysHolding(entry, name)
        .filter((key) => entries.find((other) => ownValue(other, key) === name) === entry)
        .map((key) => `find((${item}) => ${item}.${key} === ${code})?.${schemaKey}`),
    ),
  );
}

/** The variables that a statement can name, then their properties and those of `this`. */
export function valuesInSight(scope: Scope): { code: Code; value: Value; isTopLevel: boolean }[] {
  const variables = variablesInSight(scope).map(({ name, binding, isTopLevel }) => ({
    code: name,
    value: valueOfBinding(binding),
    isTopLevel,
  }));
  const properties = [...variables, { code: "this", value: scope.activation.self, isTopLevel: false }].flatMap(
    ({ code, value, isTopLevel }) =>
      namedProperties(present(value)).map(([key, part]) => ({ code: `${code}.${key}`, value: part, isTopLevel })),
  );
  return [...variables, ...properties];
}
