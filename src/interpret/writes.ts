import type { At } from "../syntax/parse.js";
import { cached } from "../workspace/cache.js";
import { callUnknown, callValue } from "./calls.js";
import { willChange } from "./changes.js";
import { isSaturated, join } from "./join.js";
import type { Machine } from "./machine.js";
import { memberOf, MOST_CANDIDATES, resolveGetter, type Holder } from "./members.js";
import { carriesInput } from "./pruning.js";
import { keyOwner, moduleOf } from "./provenance.js";
import {
  hasProps,
  is,
  isPrimitive,
  isTainted,
  isVague,
  maybe,
  mayBeMissing,
  MISSING,
  optionsOf,
  present,
  type ArrayValue,
  type Heap,
  type Value,
} from "./values.js";

const NO_KEYS: ReadonlySet<string> = new Set();
/** The frameworks look for these calls, and report a server on which one is replaced. */
const SERVER_METHOD = /^(?:tool|registerTool|addTool|setRequestHandler|connect)$/;

/** Whether a call is being followed to see what becomes of its arguments, and not to work out a value. */
export const followsHandler = ({ request }: Machine): boolean => request !== undefined && !request.isExhaustive;

export const isCertain = (m: Machine, target: Heap): boolean => target.born >= m.since;

export function setProperty(m: Machine, target: Holder, key: string, value: Value): void {
  willChange(m, target);
  const certain = isCertain(m, target);
  target.props.set(
    key,
    certain ? value : join(m, target.at, target.props.has(key) ? target.props.get(key) : MISSING, value),
  );
  if (certain && target.spreads.length > 0) {
    target.spreads = target.spreads.map(({ source, shadowed }) => ({ source, shadowed: new Set([...shadowed, key]) }));
  }
}

/** A tool keeps its name, its code and its kind, or there would be no tool left to report on. */
function isReplaceable(key: string, value: Value): boolean {
  if (typeof value !== "string")
    return isPrimitive(value) || is(value, "array") || (is(value, "object") && !value.proto);
  return key !== "name" && key !== "description" && !(key === "type" && (value === "object" || value === "function"));
}

/** In `{ max: 100, ...settings }`, the settings may have a `max` too. */
function mayReplace(m: Machine, target: Holder, replacement: (key: string, value: Value) => Value): void {
  if (followsHandler(m)) return;
  willChange(m, target);
  m.step(target.props.size);
  for (const [key, value] of target.props) {
    if (!isSaturated(value) && optionsOf(value).some((option) => isReplaceable(key, option))) {
      target.props.set(key, join(m, target.at, value, replacement(key, value)));
    }
  }
}
function addUnknownKeys(m: Machine, target: Holder, source: Value, shadowed = NO_KEYS): void {
  if (!is(source, "input") && !is(source, "opaque")) return;
  if (target.spreads.length >= MOST_CANDIDATES) return;
  willChange(m, target);
  target.spreads = [...target.spreads, { source, shadowed }];
}

/** Copies in an object whose keys are unknown. */
export function addSpread(m: Machine, target: Holder, source: Value, shadowed = NO_KEYS): void {
  addUnknownKeys(m, target, source, shadowed);
  // What Zod makes is read from the calls that made it.
  if (!is(source, "opaque") || moduleOf(source)?.startsWith("zod")) return;
  const isWhole = source.origin.op === "unknown";
  mayReplace(m, target, (key, value) =>
    shadowed.has(key) ? value : isWhole ? source : memberOf(source.at, source, key),
  );
}

/** `table[key] = value`, where only running would tell the key. */
function setUnknownKey(m: Machine, at: At, target: Holder, key: Value, value: Value): void {
  addUnknownKeys(m, target, keyOwner(key) ?? memberOf(at, key, value));
  // An object under a new key is one more entry of a table, but a setting replaces its default.
  if (hasProps(value)) return;
  const keys = optionsOf(key).every(isPrimitive) ? optionsOf(key).map(String) : undefined;
  mayReplace(m, target, (own, old) => (is(old, "object") || (keys && !keys.includes(own)) ? old : value));
}

/** Any of a list's items may have been taken out. */
export function mayShrink(m: Machine, target: ArrayValue): void {
  willChange(m, target);
  target.items = target.items.map(maybe);
}

export function append(m: Machine, target: ArrayValue, items: Value[]): void {
  willChange(m, target);
  if (!m.request) m.filled.add(target);
  for (const item of items) target.items.push(isCertain(m, target) ? item : maybe(item));
}

/** A class keeps its setters apart from its other members, under keys that no code can name. */
export const setterKey = (key: Value): string => `#set ${String(key)}`;
function setterOf(object: Value, key: Value): Value {
  return hasProps(object) && isPrimitive(key)
    ? (object.props.get(setterKey(key)) ?? setterOf(object.proto, key))
    : undefined;
}

/** After `url.pathname = path`, a URL that the request has made is what `new URL(path, url)` would be. */
function setUrlPath(m: Machine, url: Value, path: Value): void {
  if (!is(url, "opaque") || url.serial < (m.request?.firstSerial ?? Infinity) || url.name !== "URL()") return;
  if (url.origin.op !== "call" || url.tainted) return;
  Object.assign(url, { origin: { ...url.origin, args: [path, { ...url }] }, tainted: true, sketches: undefined });
  // A summary replays no change to an unknown value, so the calls that are running get none.
  m.noteLimit(0);
}

export function setMember(m: Machine, at: At, target: Value, key: Value, value: Value): void {
  const isStored =
    (is(target, "opaque") || (is(target, "object") && m.predatesRequest(target))) && carriesInput(m, value);
  if (isStored || isTainted(target) || isTainted(key) || isTainted(value))
    m.emit(at, { kind: "write", target, key, value });
  if (key === "pathname" && isTainted(value)) setUrlPath(m, target, value);
  // A package calls what is assigned to a listener such as `server.oninitialized`.
  if (!m.request && is(target, "opaque") && is(value, "function") && /^on[a-zA-Z]/.test(String(key))) {
    callUnknown(m, { callee: target, receiver: undefined, args: [value], method: undefined, at });
  } else if (!m.request && is(target, "opaque") && is(value, "function") && typeof key === "string") {
    const isNew = target.at.node.type === "NewExpression" && !SERVER_METHOD.test(key);
    if (isNew) cached(m.addedMethods, target, () => new Map()).set(key, value);
  }
  const targets = optionsOf(target).filter((option) => !isPrimitive(option));
  for (const one of targets) {
    if (is(one, "array")) {
      if (key === "length" && typeof value === "number" && isCertain(m, one) && !one.items.some(mayBeMissing)) {
        willChange(m, one);
        one.items = one.items.slice(0, value);
      } else if (key === "length") mayShrink(m, one);
      else if (typeof key !== "number" || key >= one.items.length)
        append(m, one, [isVague(key) ? maybe(value) : value]);
      else {
        willChange(m, one);
        one.items[key] = isCertain(m, one) ? value : join(m, at, one.items[key], value);
      }
    } else if (!hasProps(one)) continue;
    else if (isVague(key)) setUnknownKey(m, at, one, key, value);
    else if (!isPrimitive(key)) continue;
    else if (one.proto && setterOf(one, key)) callValue(m, at, setterOf(one, key), [value], one);
    else if (targets.length > 1) m.perhaps(() => setProperty(m, one, String(key), value));
    else setProperty(m, one, String(key), value);
  }
}

export function deleteMember(m: Machine, target: Value, key: Value): void {
  for (const one of optionsOf(target)) {
    if (is(one, "array")) mayShrink(m, one);
    if (!hasProps(one)) continue;
    if (isVague(key) && !followsHandler(m)) {
      for (const own of Array.from(one.props.keys())) m.perhaps(() => setProperty(m, one, own, MISSING));
    }
    const copiesArguments = one.spreads.some(({ source }) => source.kind === "input");
    if (!isPrimitive(key) || !(copiesArguments || one.props.has(String(key)))) continue;
    setProperty(m, one, String(key), MISSING);
    if (one.props.get(String(key)) === MISSING) one.props.delete(String(key));
  }
}

/** The keys that a value has whichever of these options it is. */
function keysOfAll(options: Value[]): string[] {
  if (!options.every(hasProps)) return [];
  const isInAll = (key: string): boolean =>
    options.every(({ props }) => props.has(key) && !mayBeMissing(props.get(key)));
  return [...(options[0]?.props.keys() ?? [])].filter(isInAll);
}

/** Copies the own properties of `source`, as a spread or `Object.assign` does. */
export function copyProperties(m: Machine, at: At, target: Holder, source: Value, except = NO_KEYS): void {
  if (is(source, "choice")) {
    for (const option of source.options) m.perhaps(() => copyProperties(m, at, target, option, except));
    for (const key of followsHandler(m) ? keysOfAll(source.options) : []) {
      if (!except.has(key)) setProperty(m, target, key, present(target.props.get(key)));
    }
    return;
  }
  if (is(source, "input")) m.emit(at, { kind: "enumerate", input: source });
  if (!hasProps(source)) return addSpread(m, target, source, except);
  m.noteRead(source);
  m.step(source.props.size);
  m.copied.add(source.at.node);
  for (const spread of source.spreads) addSpread(m, target, spread.source, new Set([...spread.shadowed, ...except]));
  for (const [key, stored] of Array.from(source.props)) {
    if (except.has(key)) continue;
    const value = resolveGetter(m, at, present(stored), source);
    if (mayBeMissing(stored)) m.perhaps(() => setProperty(m, target, key, value));
    else setProperty(m, target, key, value);
  }
}
