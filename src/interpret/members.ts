import { ANY } from "../schema/types.js";
import { ancestorsOf, isCall, isWithin, lastName, propertyNamed } from "../syntax/ast.js";
import { hasHoles } from "./holes.js";
import type { At } from "../syntax/parse.js";
import { keyOwner } from "./provenance.js";
import {
  childOf,
  choice,
  hasProps,
  is,
  isPrimitive,
  isTainted,
  mapOptions,
  mayBeMissing,
  MISSING,
  opaque,
  optionsOf,
  present,
  unknown,
  type ArrayValue,
  type FunctionValue,
  type Input,
  type ObjectValue,
  type Value,
} from "./values.js";
import { invoke } from "./calls.js";
import type { Machine } from "./machine.js";
import { isOnlyRead, isState, mayBeState } from "./mutability.js";
import { hasSchemaKey } from "./search-calls.js";

export type Holder = ObjectValue | FunctionValue;

const INHERITED = new Set(["hasOwnProperty", "toString", "call", "apply", "bind", "name"]);
const AI_TOOL = /^(?:ai|@ai-sdk\/provider-utils)\.(?:tool|dynamicTool)\(\)$/;
const DEEPEST_INPUT = 12;
export const MOST_CANDIDATES = 24;
const CONSTANTS = new Map<string | undefined, Value>([
  ["Number.MAX_SAFE_INTEGER", Number.MAX_SAFE_INTEGER],
  ["Number.MIN_SAFE_INTEGER", Number.MIN_SAFE_INTEGER],
  ["Number.MAX_VALUE", Number.MAX_VALUE],
  ["Number.EPSILON", Number.EPSILON],
  ["Math.PI", Math.PI],
]);

export const memberOf = (at: At, object: Value, key: Value): Value => opaque(at, { op: "member", object, key });

export function readInput(m: Machine, at: At, parent: Input, key: Value): Value {
  if (key === "length") return memberOf(at, parent, key);
  if (parent.path.length >= DEEPEST_INPUT) return parent;
  const input = childOf(parent, typeof key === "string" ? key : ANY);
  // Going through an object's own keys asks for none in particular.
  const isComputed = typeof key === "string" ? hasHoles(key) : !isPrimitive(key) && !keyOwner(key);
  m.emit(at, { kind: "read", input, isComputed });
  return input;
}

export function resolveGetter(m: Machine, at: At, stored: Value, receiver: Value): Value {
  if (isPrimitive(stored)) return stored;
  return mapOptions(stored, (value) =>
    (is(value, "function") || is(value, "native")) && value.isGetter
      ? invoke(m, { callee: value, receiver, args: [], method: undefined, at })
      : value,
  );
}

/** In `{ action: name, ...args }`, a good call does not name another tool. A default may be spelt like the tool too. */
function holdsToolName({ request }: Machine, { at: { node }, props }: Holder, key: string): boolean {
  if (key === "name" || !request?.name || props.get(key) !== request.name) return false;
  const written = node.type === "ObjectExpression" ? propertyNamed(node, key) : undefined;
  const value = written?.type === "ObjectProperty" ? written.value : undefined;
  return !!value && value.type !== "StringLiteral" && /name|tool/i.test(lastName(value) ?? "");
}

function readProperty(m: Machine, at: At, object: Holder, key: string, receiver: Value): Value {
  m.noteRead(object);
  const isOwn = object.props.has(key);
  const stored = isOwn ? object.props.get(key) : MISSING;
  if (isOwn && object.spreads.length === 0 && !is(stored, "choice")) return resolveGetter(m, at, stored, receiver);

  const options = isOwn ? [resolveGetter(m, at, present(stored), receiver)] : [];
  for (const { source, shadowed } of object.spreads) {
    if (shadowed.has(key) || (source.kind === "opaque" && m.reflector?.keysOf(source)?.includes(key) === false))
      continue;
    if (!isOwn || (source.kind === "input" && !holdsToolName(m, object, key)))
      options.push(getMember(m, at, source, key));
  }
  if (!mayBeMissing(stored)) return choice(options);

  const { node } = object.at;
  const id = key === "name" && object === receiver && object.kind === "function" && "id" in node && node.id;
  if (id) options.push(lastName(id));
  else if (hasProps(object.proto)) options.push(readProperty(m, at, object.proto, key, receiver));
  else if (object.proto) options.push(getMember(m, at, object.proto, key));
  else if (object.kind === "function" && key === "prototype") {
    options.push(m.object(object.at));
    object.props.set(key, options[0]);
  } else if (INHERITED.has(key) && (key !== "name" || object.kind === "function")) {
    options.push(memberOf(at, receiver, key));
  } else if (isOwn || options.length === 0) options.push(undefined);
  return choice(options);
}

const isComplete = (table: Value): boolean => !hasProps(table) || (table.spreads.length === 0 && !table.proto);

/** `table[key]` where only running would tell the key. */
export function lookUp(m: Machine, at: At, table: Value, key: Value, candidates: Value[]): Value {
  if (isTainted(key)) m.emit(at, { kind: "lookup", table, key });
  // Whichever names a setting picks, the tools are among those of the table.
  const isPick = m.request
    ? m.request.isExhaustive
    : candidates.length > 0 && !candidates.some(isPrimitive) && isOnlyRead(m, table);
  if (isPick && isComplete(table) && candidates.length > 0) {
    return choice([...candidates.map(present), undefined]);
  }
  // The same goes for a counter that runs over a short list.
  if (!m.request && is(table, "array") && candidates.length > 0 && candidates.length <= MOST_CANDIDATES) {
    return choice([...candidates.map(present), undefined]);
  }
  // A map in which the request gathers the name or the text of a streamed call holds nothing else.
  const isOwnMap = m.request && is(table, "map") && !m.predatesRequest(table) && !isTainted(key);
  const pieces = isOwnMap ? candidates.map(present).flatMap(optionsOf) : [];
  if (pieces.length > 0 && pieces.every((one) => isPrimitive(one) || isTainted(one)))
    return choice([...pieces, undefined]);
  const byToolName = is(key, "opaque") && key.origin.op === "tool-name";
  const followed = byToolName ? [] : candidates.map(present).filter((value) => !isPrimitive(value));
  // Whichever of a table's functions a setting picks, it is followed, so no unknown one is left to call.
  const isOfFunctions = followed.length === candidates.length && followed.every((one) => is(one, "function"));
  const isCovered = followed.length > 0 && followed.length <= MOST_CANDIDATES && isOfFunctions && isComplete(table);
  // At start-up that holds for a function's own table. Another may still be added to.
  const isSettled = m.request || (m.frame.callee && hasProps(table) && isWithin(table.at, m.frame.callee.at));
  if (isSettled && isCovered && !isTainted(key)) return choice([...followed, undefined]);
  return choice([memberOf(at, table, key), ...(followed.length > MOST_CANDIDATES ? [] : followed)]);
}

/** An empty list may be waiting for other requests to fill it, unless it is what `map`, `filter` or a `catch` left. */
export function mayBeFilledLater(m: Machine, array: ArrayValue): boolean {
  const { node } = array.at;
  const isDerived = isCall(node) && /^(?:map|flatMap|filter)$/.test(lastName(node.callee) ?? "");
  const isEmpty = array.items.length === 0 && m.predatesRequest(array) && !isDerived;
  return isEmpty && !ancestorsOf(array.at).some(({ type }) => type === "CatchClause");
}

function readItem(m: Machine, at: At, array: ArrayValue, key: string): Value {
  m.noteRead(array);
  const { items } = array;
  if (key === "length") {
    const mayDiffer = items.some(mayBeMissing) || mayBeFilledLater(m, array);
    if (!mayDiffer) return items.length;
    return opaque(at, { op: "member", object: array, key, isPositive: !items.every(mayBeMissing) });
  }
  if (!/^\d+$/.test(key)) return memberOf(at, array, key);
  const isExact = !items.slice(0, Number(key) + 1).some(mayBeMissing);
  return isExact ? items[Number(key)] : choice([...items.map(present), undefined]);
}

/** The AI SDK's `tool(options)` gives back what its options hold. */
function aiToolOptions(value: Value): ObjectValue | undefined {
  if (!is(value, "opaque") || value.origin.op !== "call" || !AI_TOOL.test(value.name ?? "")) return undefined;
  const [options] = value.origin.args;
  return is(options, "object") ? options : undefined;
}

export function getMember(m: Machine, at: At, object: Value, key: Value): Value {
  if (is(object, "choice")) {
    m.step(object.options.length - 1);
    const usable = object.options.filter((option) => option !== undefined && option !== null && option !== MISSING);
    return choice(usable.map((option) => getMember(m, at, option, key)));
  }
  if (is(key, "choice") && key.options.every(isPrimitive))
    return mapOptions(key, (one) => getMember(m, at, object, one));
  if (is(object, "input")) return readInput(m, at, object, key);
  if (object === undefined || object === null) return unknown(at);

  if (!isPrimitive(key)) {
    if (is(object, "array")) return lookUp(m, at, object, key, object.items);
    if (!hasProps(object)) return memberOf(at, object, key);
    const copies = object.spreads.map(({ source }) => getMember(m, at, source, key));
    return choice([lookUp(m, at, object, key, [...object.props.values()]), ...copies]);
  }

  const name = String(key);
  if (name === "name" && is(object, "object") && hasSchemaKey(object)) m.noteWorkOnTool();
  if (hasProps(object)) {
    const value = readProperty(m, at, object, name, object);
    if (!m.predatesRequest(object) || !mayBeState(m, value)) return value;
    // State such as `this.ready = false` may be anything by the time that a request comes.
    return isState(m, at, object, name, value) ? choice([value, memberOf(at, object, name)]) : value;
  }
  if (is(object, "array")) return readItem(m, at, object, name);
  if (typeof object === "string" && name === "length" && !hasHoles(object)) return object.length;
  if (typeof object === "string" && typeof key === "number" && !hasHoles(object)) return object[key];
  if (is(object, "regexp") && (name === "source" || name === "flags")) return object[name];
  const added = is(object, "opaque") && m.addedMethods.size > 0 && m.addedMethods.get(object)?.get(name);
  if (added) return added;
  const standIn = is(object, "opaque")
    ? (m.request?.hooks.member?.(object, name, at) ?? m.reflector?.member(object, name, at))
    : undefined;
  if (standIn) return standIn.value;
  const options = aiToolOptions(object);
  if (options?.props.has(name)) return getMember(m, at, options, name);
  const member = memberOf(at, object, name);
  return (is(member, "opaque") && CONSTANTS.get(member.name)) || member;
}
