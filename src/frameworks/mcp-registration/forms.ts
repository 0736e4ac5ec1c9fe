import { isDeepStrictEqual } from "node:util";
import type { Node } from "@babel/types";
import { dataOf } from "../../facts/json-of.js";
import { is, isPrimitive, operandsOf, optionsOf, type Value } from "../../interpret/values.js";
import { perObject } from "../../workspace/cache.js";
import type { Registration } from "./registration.js";
import { isJsonKind } from "./schema-kind.js";
import { nameOf } from "./tool.js";

function partsOf(value: Value): readonly Value[] {
  if (is(value, "object")) return [...value.props.values(), ...value.spreads.map(({ source }) => source)];
  if (is(value, "array")) return value.items;
  if (is(value, "choice")) return value.options;
  return is(value, "opaque") ? operandsOf(value.origin) : [];
}

/** The expressions that made a tool's schema and its handler. */
const codeOf = perObject(({ schema, handler }: Registration): Set<Node> => {
  const values = new Set([schema]);
  for (const value of values) for (const part of partsOf(value)) values.add(part);
  const handlers = optionsOf(handler).filter((one) => is(one, "function"));
  return new Set([...values, ...handlers].flatMap((one) => (!isPrimitive(one) && "at" in one ? one.at.node : [])));
});

function isSameForm(a: Registration, b: Registration): boolean {
  const [these, those] = [codeOf(a), codeOf(b)];
  return these.size === those.size && [...these].every((node) => those.has(node));
}

/**
 * The registrations of each call. A function that builds the server may run many times, so what the same code makes
 * counts once. A name that other code gives another form, as a list for each language does, counts for each form.
 */
export function byCall(registrations: Registration[]): [Registration, ...Registration[]][] {
  const calls = new Map<Node, Map<string, Registration[]>>();
  for (const registration of registrations) {
    const names = calls.get(registration.at.node) ?? new Map<string, Registration[]>();
    calls.set(registration.at.node, names);
    const forms = names.get(nameOf(registration)) ?? [];
    const same = forms.find((form) => isSameForm(form, registration));
    if (!same) names.set(nameOf(registration), [...forms, registration]);
    else if (isJsonKind(same.kind))
      same.varies ||= !isDeepStrictEqual(dataOf(same.schema), dataOf(registration.schema));
  }
  return [...calls.values()].map((names) => [...names.values()].flat() as [Registration, ...Registration[]]);
}
