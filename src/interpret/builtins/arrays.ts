import type { At } from "../../syntax/parse.js";
import {
  choice,
  is,
  isPrimitive,
  isTainted,
  isVague,
  mayBeMissing,
  maybe,
  operandsOf,
  optionsOf,
  ownValue,
  present,
  truthOf,
  unknown,
  type ArrayValue,
  type Input,
  type Value,
} from "../values.js";
import { callValue } from "../calls.js";
import { willChange } from "../changes.js";
import { Abort, isThrown } from "../exceptions.js";
import { mayBeEdited } from "../foreign-changes.js";
import { hasHoles } from "../holes.js";
import { isAnyNamed, isAnyOfSeveral, unlikeItems } from "../likeness.js";
import type { Machine } from "../machine.js";
import { getMember, mayBeFilledLater } from "../members.js";
import { append, followsHandler, isCertain, mayShrink } from "../writes.js";
import { indexed, itemsOf } from "../iteration.js";
import { missesOf } from "../name-tests.js";
import { concatenate, equals, operation } from "../operators.js";
import { hasSchemaKey } from "../search-calls.js";
import type { Answer } from "./index.js";

interface Visit {
  item: Value;
  result: Value;
  /** Whether the item is surely there. */
  isSure: boolean;
}

/** An item that is any of several objects is taken as each of them, so that one tool's name stays with its schema. */
const oneByOne = (item: Value): Value[] => (isAnyOfSeveral(item) ? optionsOf(present(item)).map(maybe) : [item]);

const LONG_LIST = 16;
const resultsByCall = new WeakMap<Value[], Map<Value, Value>>();

/**
 * What a callback has given for each item, in one call such as `tools.map(…)` where `tools` is any of several lists.
 * Filters that settings turn on make many lists of the same items.
 */
function earlierResults(m: Machine, args: Value[]): Map<Value, Value> | undefined {
  const [callback] = args;
  const node = is(callback, "function") && !followsHandler(m) ? callback.at.node : undefined;
  const takesItemAlone = node?.type === "ArrowFunctionExpression" && node.params.length === 1;
  if (!takesItemAlone || node.params[0]?.type === "RestElement") return undefined;
  if (!resultsByCall.has(args)) resultsByCall.set(args, new Map());
  return resultsByCall.get(args);
}

/** How many arguments a callback can see. Handing each call the whole list would have it searched once for each item. */
function arityOf(callback: Value): number {
  const node = is(callback, "function") ? callback.at.node : undefined;
  const isFixed = node?.type === "ArrowFunctionExpression" && node.params.at(-1)?.type !== "RestElement";
  return isFixed ? node.params.length : Infinity;
}

/** Calls back for each item in turn. A search ends where `stop` says that a sure item settles it, and may omit misses. */
function visit(m: Machine, at: At, array: ArrayValue, given: Value[], stop?: (result: Value) => boolean): Visit[] {
  const [callback] = given;
  const earlier = array.items.length >= LONG_LIST ? earlierResults(m, given) : undefined;
  const arity = arityOf(callback);
  const visits: Visit[] = [];
  let isPositionKnown = true;
  const listed = m.request?.isExhaustive ? array.items : unlikeItems(m, array.items);
  const isOneByOne = m.request ? m.request.isExhaustive || stop : listed.some((item) => isAnyNamed(m, item));
  const items = isOneByOne ? listed.flatMap(oneByOne) : listed;
  let misses: ((item: Value) => boolean) | undefined;
  for (const [index, stored] of items.entries()) {
    if (misses?.(stored)) continue;
    const [item, isSure] = [present(stored), !mayBeMissing(stored)];
    const args = [item, isPositionKnown ? index : unknown(at), array].slice(0, arity);
    m.step(earlier ? 1 : 0);
    const call = (): Value => callValue(m, at, callback, args);
    const result = earlier?.has(item) ? earlier.get(item) : isSure ? call() : m.perhaps(call);
    if (isSure && m.request?.hooks.mayAbort && isThrown(result)) throw new Abort(result);
    isPositionKnown &&= isSure;
    visits.push({ item, result, isSure });
    if (isSure && stop?.(result)) break;
    // The first call is always made, so that hooks see the callback.
    if (stop && index === 0 && result === false) misses = missesOf(m, callback);
  }
  for (const { item, result } of earlier ? visits : []) earlier?.set(item, result);
  return visits;
}

const mapped = (visits: Visit[]): Value[] => visits.map(({ result, isSure }) => (isSure ? result : maybe(result)));

/** The items for which the callback may be true. */
function passing(visits: Visit[]): Value[] {
  return visits
    .filter(({ result }) => truthOf(result) !== false)
    .map(({ item, result, isSure }) => {
      // `filter(Boolean)` drops the falsy options of an item such as `enabled && tool`.
      const kept = is(result, "choice") ? optionsOf(item).filter((option) => truthOf(option) !== false) : [];
      return isSure && truthOf(result) ? item : maybe(kept.length > 0 ? choice(kept) : item);
    });
}

/** Where a search has found the tool that is being called, the unknown entries beside it are other tools. */
function withoutOtherTools(m: Machine, visits: Visit[]): Visit[] {
  const name = m.request?.name;
  const isCalled = ({ item, result }: Visit): boolean => result === true && ownValue(item, "name") === name;
  const isUnknown = ({ item, result }: Visit): boolean => {
    const own = ownValue(item, "name");
    const isBlank = optionsOf(item).every((one) => is(one, "opaque"));
    return isBlank || (result !== true && (isVague(own) || (typeof own === "string" && hasHoles(own))));
  };
  // The other way round, a name that is made at run time is none of those that tools have written out.
  const isWrittenOut = ({ item, result }: Visit): boolean => {
    const isTestOfName = (test: Value): boolean =>
      is(test, "opaque") &&
      !test.tainted &&
      operandsOf(test.origin)
        .flatMap(optionsOf)
        .filter((one) => one === ownValue(item, "name")).length === 1;
    return is(item, "object") && hasSchemaKey(item) && optionsOf(result).some(isTestOfName);
  };
  if (name === "" && visits.some(isUnknown)) return visits.filter((one) => isUnknown(one) || !isWrittenOut(one));
  return name && visits.some(isCalled) ? visits.filter((one) => !isUnknown(one)) : visits;
}

function flatten(m: Machine, at: At, items: Value[]): Value[] {
  return items.flatMap((stored) => {
    const item = present(stored);
    if (!optionsOf(item).some((option) => is(option, "array") || is(option, "opaque"))) return [stored];
    const inner = optionsOf(item).flatMap((option) =>
      isPrimitive(option) || is(option, "object") ? [option] : itemsOf(m, at, option),
    );
    return is(stored, "choice") ? inner.map(maybe) : inner;
  });
}

const anyOf = (at: At, candidates: Value[]): Value =>
  candidates.length > 0 && (candidates.some((one) => !mayBeMissing(one)) || operation(at, "some", ...candidates));

function includes(m: Machine, at: At, array: ArrayValue, wanted: Value): Value {
  if (isTainted(wanted)) m.emit(at, { kind: "lookup", table: array, key: wanted });
  if (typeof wanted === "string" && mayBeEdited(m, array)) return operation(at, "includes", wanted);
  const verdicts = array.items.map((item) => equals(item, wanted));
  if (verdicts.includes(true)) return true;
  return (mayBeFilledLater(m, array) || verdicts.includes(undefined)) && operation(at, "includes", wanted);
}

function reduce(m: Machine, at: At, array: ArrayValue, [callback, ...initial]: Value[], isBackward = false): Value {
  const [first, ...items] = [...initial, ...(isBackward ? array.items.toReversed() : array.items)];
  let total = present(first);
  for (const [index, item] of items.entries()) {
    const position = isBackward ? items.length - 1 - index : array.items.length - items.length + index;
    const args = [total, present(item), position, array].slice(0, arityOf(callback));
    const step = (): Value => callValue(m, at, callback, args);
    total = mayBeMissing(item) ? choice([total, m.perhaps(step)]) : step();
  }
  return total;
}

function join(at: At, { items }: ArrayValue, separator: Value = ","): Value {
  const parts = items.flatMap((item, index) => (index > 0 ? [separator, present(item)] : [present(item)]));
  return concatenate(at, items.some(mayBeMissing) ? [...parts, unknown(at)] : parts);
}

function slice(m: Machine, array: ArrayValue, [start, end]: Value[]): Value[] {
  if (start === undefined && end === undefined) return [...array.items];
  const isExact = !isVague(start) && !isVague(end) && !array.items.some(mayBeMissing);
  if (isExact) return array.items.slice(Number(start ?? 0), end === undefined ? undefined : Number(end));
  m.stepOver(array.items.length);
  return array.items.map(maybe);
}

/** Takes items out and puts others in, and gives those that were taken. */
function splice(m: Machine, array: ArrayValue, args: Value[]): Value[] {
  const [start, count = Infinity, ...added] = args;
  const isExact = isCertain(m, array) && !m.predatesRequest(array) && !array.items.some(mayBeMissing);
  if (isExact && typeof start === "number" && typeof count === "number") {
    willChange(m, array);
    return array.items.splice(start, count, ...added);
  }
  mayShrink(m, array);
  const taken = array.items.slice();
  append(m, array, added.map(maybe));
  return taken;
}

/** The items in order. Where that cannot be told, any of them may be in any place. */
function sorted(m: Machine, at: At, { items }: ArrayValue, comparer: Value): Value[] {
  let isKnown = true;
  const order = (a: Value, b: Value): number => {
    if (!isKnown) return 0;
    const [first, second] = [present(a), present(b)];
    const areTexts = isPrimitive(first) && isPrimitive(second) && !comparer;
    const verdict = areTexts
      ? Number(String(first) > String(second)) - Number(String(first) < String(second))
      : comparer && callValue(m, at, comparer, [first, second]);
    isKnown = typeof verdict === "number";
    return isKnown ? (verdict as number) : 0;
  };
  const result = items.toSorted(order);
  return isKnown ? result : items.map(maybe);
}

function reorder(m: Machine, at: At, array: ArrayValue, method: string, comparer: Value): ArrayValue {
  // What a handler does with the items does not depend on their order.
  if (followsHandler(m)) return array;
  const items = /sort/i.test(method) ? sorted(m, at, array, comparer) : array.items.toReversed();
  if (method.startsWith("to")) return m.array(at, items);
  willChange(m, array);
  array.items = items;
  return array;
}

export function callArrayMethod(m: Machine, at: At, array: ArrayValue, method: string, args: Value[]): Answer {
  const [first] = args;
  const list = (items: Value[]): Answer => ({ value: m.array(at, items) });
  const isTrue = (result: Value): boolean => truthOf(result) === true;
  switch (method) {
    case "push":
    case "unshift":
      append(m, array, args);
      if (method === "unshift") array.items.unshift(...array.items.splice(-args.length, args.length));
      return { value: unknown(at) };
    case "splice":
      return list(splice(m, array, args));
    case "pop":
    case "shift": {
      const taken = splice(m, array, [method === "pop" ? -1 : 0, 1]);
      const isSure = !taken.some(mayBeMissing) && !m.predatesRequest(array);
      return { value: isSure ? taken[0] : choice([...taken.map(present), unknown(at)]) };
    }
    case "fill":
    case "copyWithin":
      if (args.length === 1 && method === "fill" && isCertain(m, array) && !array.items.some(mayBeMissing)) {
        willChange(m, array);
        array.items = array.items.map(() => first);
        return { value: array };
      }
      mayShrink(m, array);
      if (method === "fill") append(m, array, [maybe(first)]);
      return { value: array };
    case "forEach":
      visit(m, at, array, args);
      return { value: undefined };
    case "map":
      return list(mapped(visit(m, at, array, args)));
    case "flatMap":
      return list(flatten(m, at, mapped(visit(m, at, array, args))));
    case "flat": {
      let { items } = array;
      for (let depth = typeof first === "number" ? Math.min(first, 4) : 1; depth > 0; depth--)
        items = flatten(m, at, items);
      return list([...items]);
    }
    case "concat":
      return list([...array.items, ...flatten(m, at, args)]);
    case "filter":
      return list(passing(visit(m, at, array, args)));
    case "find":
    case "findLast": {
      const visits = visit(m, at, method === "find" ? array : m.array(at, array.items.toReversed()), args, isTrue);
      const found = passing(withoutOtherTools(m, visits));
      const isSure = found.length > 0 && !mayBeMissing(found.at(-1));
      const none = mayBeFilledLater(m, array) ? unknown(at) : undefined;
      return { value: choice([...found.map(present), ...(isSure ? [] : [none])]) };
    }
    case "some":
      return { value: anyOf(at, passing(visit(m, at, array, args, isTrue))) };
    case "every": {
      const visits = visit(m, at, array, args);
      if (visits.some(({ result, isSure }) => isSure && truthOf(result) === false)) return { value: false };
      return { value: visits.every(({ result }) => isTrue(result)) || operation(at, method, ...mapped(visits)) };
    }
    case "includes":
      return { value: includes(m, at, array, first) };
    case "indexOf": {
      const verdict = includes(m, at, array, first);
      return { value: isPrimitive(verdict) && !array.items.some(mayBeMissing) ? array.items.indexOf(first) : verdict };
    }
    case "reduce":
      return { value: reduce(m, at, array, args) };
    case "reduceRight":
      return { value: reduce(m, at, array, args, true) };
    case "join":
      m.stepOver(array.items.length);
      return { value: join(at, array, first) };
    case "slice":
      return list(slice(m, array, args));
    case "at": {
      if (typeof first !== "number" || first >= 0) return { value: getMember(m, at, array, first) };
      const isSure = !array.items.slice(first).some(mayBeMissing) && !mayBeFilledLater(m, array);
      return { value: isSure ? array.items.at(first) : getMember(m, at, array, array.items.length + first) };
    }
    case "keys":
      return list(indexed(at, array, (index) => index));
    case "entries":
      return list(indexed(at, array, (index, item) => m.array(at, [index, item])));
    case "sort":
    case "toSorted":
    case "reverse":
    case "toReversed":
      return { value: reorder(m, at, array, method, first) };
    case "values":
    case "toArray":
      return { value: array };
    default:
      return undefined;
  }
}

const VISITING = new Set([
  "forEach",
  "map",
  "flatMap",
  "find",
  "findLast",
  "findIndex",
  "some",
  "every",
  "reduce",
  "reduceRight",
  "entries",
]);

/** An argument's array methods see its items. Its other methods are as unknown as it is. */
export function callInputMethod(m: Machine, at: At, input: Input, method: string, args: Value[]): Answer {
  if (method === "sort" || method === "reverse" || method === "flat") return { value: input };
  if (!VISITING.has(method) && method !== "filter") return undefined;
  const array = m.array(at, itemsOf(m, at, input));
  const answer = callArrayMethod(m, at, array, method === "findIndex" ? "some" : method, args);
  return method === "filter" ? { value: input } : answer;
}
