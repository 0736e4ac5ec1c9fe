import {
  choice,
  distinctOptions,
  hasProps,
  is,
  mapOptions,
  maybe,
  MISSING,
  optionsOf,
  type Heap,
  type Spread,
  type Value,
} from "./values.js";
import type { Machine } from "./machine.js";
import type { Binding } from "./scope.js";
import { perObject } from "../workspace/cache.js";

// A request's changes to older state are taken back when its trace ends. They are kept here, since a real request
// does make them: after `login` has pushed a tool, the list is another.

export type Target = Heap | Binding;

export interface State {
  value?: Value;
  wasAssigned?: boolean;
  props?: Map<string, Value>;
  spreads?: readonly Spread[];
  items?: Value[];
  entries?: Map<Value, Value>;
}

export interface Change {
  target: Target;
  before: State;
  after: State;
}

export function stateOf(target: Target): State {
  if (!("kind" in target)) return { value: target.value, wasAssigned: target.wasAssigned };
  if (hasProps(target)) return { props: new Map(target.props), spreads: target.spreads };
  return target.kind === "array" ? { items: [...target.items] } : { entries: new Map(target.entries) };
}

/** What the calls that have been traced so far did to older state. */
export const changesByCalls = perObject((_m: Machine): Change[] => []);

/** The older state that the current request has changed. */
export const changedNow = ({ request }: Machine): Set<Target> => request?.changed ?? new Set();

/** Call before changing a value or a variable, so that a request's changes to older state can be taken back. */
export function willChange(m: Machine, target: Target): void {
  const { request } = m;
  if (!request) return target.born <= m.summarisedAt ? m.summaries.clear() : undefined;
  if (request.recording && target.born < request.recording.start) request.recording.changed.add(target);
  if (!m.predatesRequest(target)) return;
  m.noteRead(target);
  if (request.changed.has(target)) return;
  request.changed.add(target);
  const before = stateOf(target);
  request.undo.push(() => {
    if (!request.isExhaustive) changesByCalls(m).push({ target, before, after: stateOf(target) });
    Object.assign(target, before);
  });
}

function mergeEntries<K>(entries: Map<K, Value>, before: Map<K, Value>, after: Map<K, Value>): void {
  const at = (map: Map<K, Value>, key: K): Value => (map.has(key) ? map.get(key) : MISSING);
  for (const key of new Set([...before.keys(), ...after.keys()])) {
    if (at(before, key) !== at(after, key)) entries.set(key, choice([at(entries, key), at(after, key)]));
  }
}

function mergeItems(items: Value[], before: Value[], after: Value[]): Value[] {
  const [had, has] = [new Set(before), new Set(after)];
  const known = new Set(items.flatMap(optionsOf));
  const added = distinctOptions(after).filter((item) => item !== MISSING && !known.has(item));
  return [...items.map((item) => (had.has(item) && !has.has(item) ? maybe(item) : item)), ...added.map(maybe)];
}

/** Makes a change one that may or may not have happened. */
export function mayHaveHappened(m: Machine, { target, before, after }: Change): void {
  willChange(m, target);
  if (!("kind" in target)) target.value = choice([target.value, after.value]);
  else if (target.kind === "array") target.items = mergeItems(target.items, before.items ?? [], after.items ?? []);
  else if (!hasProps(target)) mergeEntries(target.entries, before.entries ?? new Map(), after.entries ?? new Map());
  else {
    mergeEntries(target.props, before.props ?? new Map(), after.props ?? new Map());
    target.spreads = [...new Set([...target.spreads, ...(after.spreads ?? [])])];
  }
}

/** Whether a change only puts something where there was nothing, as the first use of a cache does. */
export function onlyFills({ before, after }: Change): boolean {
  const isNothing = (value: Value): boolean => value === undefined || value === null || value === false;
  const { props, items, entries, value } = before;
  if (props) return [...props].every(([key, part]) => isNothing(part) || part === after.props?.get(key));
  return items ? items.length === 0 : entries ? entries.size === 0 : isNothing(value);
}

/** A value as it is now, with copies of the parts that will be put back when the current request ends. */
export function asItIsNow(m: Machine, root: Value): Value {
  const changed = changedNow(m);
  const copies = new Map<Value, Value>();
  const copyOf = (value: Value): Value => {
    if (!is(value, "object") && !is(value, "array")) return value;
    if (copies.has(value)) return copies.get(value);
    copies.set(value, value);
    const parts = is(value, "array") ? value.items : [...value.props.values()];
    const now = parts.map((part) => mapOptions(part, copyOf));
    if (!changed.has(value) && now.every((part, index) => part === parts[index])) return value;
    const copy = is(value, "array")
      ? { ...value, items: now }
      : { ...value, props: new Map([...value.props.keys()].map((key, index) => [key, now[index]])) };
    copies.set(value, copy);
    return copy;
  };
  return changed.size === 0 ? root : mapOptions(root, copyOf);
}
