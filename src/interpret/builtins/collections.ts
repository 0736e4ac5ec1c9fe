import type { Node } from "@babel/types";
import { functionAround } from "../../syntax/ast.js";
import { textOf, type At } from "../../syntax/parse.js";
import {
  choice,
  is,
  isPrimitive,
  isTainted,
  isVague,
  mapOptions,
  mayBeMissing,
  maybe,
  MISSING,
  present,
  type CollectionValue,
  type Value,
} from "../values.js";
import { callValue } from "../calls.js";
import { willChange } from "../changes.js";
import { mayBeEdited } from "../foreign-changes.js";
import { join } from "../join.js";
import type { Machine } from "../machine.js";
import { getMember, lookUp, memberOf } from "../members.js";
import { isCertain } from "../writes.js";
import { itemsOf } from "../iteration.js";
import { operation } from "../operators.js";
import { perObject } from "../../workspace/cache.js";
import type { Answer } from "./index.js";

/** Collections that hold a key which only running would tell. */
const withVagueKeys = new WeakSet<CollectionValue>();

function put(m: Machine, collection: CollectionValue, key: Value, value: Value): void {
  willChange(m, collection);
  const { entries } = collection;
  if (m.mayBeAnything(key)) withVagueKeys.add(collection);
  entries.set(
    key,
    isCertain(m, collection) ? value : join(m, collection.at, entries.has(key) ? entries.get(key) : MISSING, value),
  );
  if (entries.get(key) === MISSING) entries.delete(key);
}

export function createCollection(m: Machine, at: At, kind: "map" | "set", source: Value): CollectionValue {
  const collection: CollectionValue = { kind, born: m.clock, at, entries: new Map() };
  for (const stored of itemsOf(m, at, source)) {
    const item = present(stored);
    const [key, value] = kind === "set" ? [item, item] : [getMember(m, at, item, 0), getMember(m, at, item, 1)];
    put(m, collection, m.reflector?.identityOf(key) ?? key, mayBeMissing(stored) ? maybe(value) : value);
  }
  return collection;
}

/** Whether a lookup is in a cache of validators that only its own function fills, so that a hit is the same as a miss. */
const isCompiledOnMiss = perObject((_node: Node, at: At): boolean => {
  const [, cache, key] = /^([\w.#]+)\.(?:get|has)\(([\w.]+)\)$/.exec(textOf(at)) ?? [];
  const around = cache && functionAround(at);
  const code = around ? textOf({ ...at, node: around }) : "";
  return (
    code.includes(".compile(") &&
    code.includes(`${cache}.set(${key},`) &&
    at.file.text.split(`${cache}.set(`).length === 2
  );
});

function get(m: Machine, at: At, collection: CollectionValue, key: Value): Value {
  const { entries } = collection;
  if (typeof key === "string" && entries.size === 0 && isCompiledOnMiss(at.node, at)) return MISSING;
  if (typeof key === "string" && mayBeEdited(m, collection) && [...entries.values()].every(isPrimitive))
    return memberOf(at, collection, key);
  if (entries.has(key) && !isTainted(key)) return entries.get(key);
  // What is kept about a schema is worked out again where it is missing.
  if (m.reflector?.identityOf(key)) return MISSING;
  // A setting picks one of a few keys.
  if (!m.request && is(key, "choice") && key.options.every(isPrimitive))
    return mapOptions(key, (one) => get(m, at, collection, one));
  if (isVague(key)) return lookUp(m, at, collection, key, [...entries.values()]);
  if (entries.size === 0 && m.predatesRequest(collection)) return memberOf(at, collection, key);
  // An object is a key to remember something about it, and what is known of an unknown one says nothing more.
  const underVagueKeys =
    isPrimitive(key) && withVagueKeys.has(collection) ? [...entries].filter(([other]) => isVague(other)) : [];
  return choice([MISSING, ...underVagueKeys.map(([, value]) => value)]);
}

export function callCollectionMethod(
  m: Machine,
  at: At,
  collection: CollectionValue,
  method: string,
  [given, second]: Value[],
): Answer {
  const first = m.reflector?.identityOf(given) ?? given;
  const each = (pick: (key: Value, value: Value) => Value): Value[] =>
    [...collection.entries].map(([key, stored]) => {
      const picked = pick(key, present(stored));
      return mayBeMissing(stored) ? maybe(picked) : picked;
    });
  const clear = (): void => {
    for (const key of Array.from(collection.entries.keys())) put(m, collection, key, MISSING);
  };
  switch (method) {
    case "set":
    case "add":
      if (!m.request) m.filled.add(collection);
      put(m, collection, first, method === "set" ? second : first);
      return { value: collection };
    case "delete":
      if (collection.entries.has(first)) put(m, collection, first, MISSING);
      else if (m.mayBeAnything(first)) m.perhaps(clear);
      return undefined;
    case "clear":
      clear();
      return { value: undefined };
    case "get":
      return {
        value: mapOptions(get(m, at, collection, first), (option) => (option === MISSING ? undefined : option)),
      };
    case "has": {
      const found = get(m, at, collection, first);
      return { value: m.mayBeAnything(found) ? operation(at, "has", first) : found !== MISSING };
    }
    case "keys":
      return {
        value: m.array(
          at,
          each((key) => key),
        ),
      };
    case "values":
      return {
        value: m.array(
          at,
          each((_, value) => value),
        ),
      };
    case "entries":
      return {
        value: m.array(
          at,
          each((key, value) => m.array(at, [key, value])),
        ),
      };
    case "forEach":
      for (const [key, stored] of Array.from(collection.entries)) {
        const run = (): Value => callValue(m, at, first, [present(stored), key, collection]);
        if (mayBeMissing(stored)) m.perhaps(run);
        else run();
      }
      return { value: undefined };
    default:
      return undefined;
  }
}
