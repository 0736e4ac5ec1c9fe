import type * as t from "@babel/types";
import type { ArgumentPath } from "../schema/types.js";
import { mergeAffixed } from "./holes.js";
import type { Scope } from "./scope.js";
import type { At } from "../syntax/parse.js";

/** What an expression may be worth. Primitives stand for themselves. */
export type Value = Primitive | Heap | NativeValue | RegExpValue | PromiseValue | Opaque | Input | Choice | Missing;
export type Primitive = string | number | boolean | null | undefined;
export type Heap = ObjectValue | FunctionValue | ArrayValue | CollectionValue;

interface Allocated {
  /** The interpreter's clock when it was made, which tells whether a write to it is certain. */
  born: number;
  /** The literal or call that made it. */
  at: At;
}

/** An object of unknown keys that was copied in, less the keys that were set or taken out afterwards. */
export interface Spread {
  source: Opaque | Input;
  shadowed: ReadonlySet<string>;
}

export interface ObjectValue extends Allocated {
  kind: "object";
  props: Map<string, Value>;
  spreads: readonly Spread[];
  proto?: Value;
}

export interface FunctionValue extends Omit<ObjectValue, "kind"> {
  kind: "function";
  at: At<t.Function | t.Class>;
  scope: Scope;
  /** The class that a method belongs to. */
  owner?: FunctionValue;
  isGetter?: boolean;
}

export interface ArrayValue extends Allocated {
  kind: "array";
  /** An item that may be absent, or that stands for any number of unknown ones, is a choice with `MISSING`. */
  items: Value[];
}

export interface CollectionValue extends Allocated {
  kind: "map" | "set";
  entries: Map<Value, Value>;
}

export interface NativeValue {
  kind: "native";
  call(args: Value[], at: At): Value;
  /** The function that it is, with only `this` bound. */
  bound?: Value;
  isGetter?: boolean;
}

export interface RegExpValue {
  kind: "regexp";
  source: string;
  flags: string;
}

export interface PromiseValue {
  kind: "promise";
  value: Value;
}

export type Origin =
  | { op: "import"; module: string }
  | { op: "global" }
  /** `isPositive` marks the length of a list that is sure to have an item. */
  | { op: "member"; object: Value; key: Value; isPositive?: boolean }
  /** `isAwaited` marks the answer of something outside the program, such as an API. */
  | { op: "call"; callee: Value; args: Value[]; isAwaited?: boolean }
  /** `parts` are those that were `written`, with any such text among them taken apart. */
  | { op: "text"; parts: Value[]; written: Value[] }
  | { op: "operator"; operator: string; operands: Value[] }
  /** Any key of an argument. */
  | { op: "key"; of: Input }
  /** The name of the tool that is being called, when it could be any. */
  | { op: "tool-name" }
  | { op: "unknown"; reason?: string };

/** A value that only running the program would tell, with how it came about. */
export interface Opaque {
  kind: "opaque";
  at: At;
  origin: Origin;
  /** Its path from a package or a global, such as `fs.promises.readFile` or `pg.Pool().query`. */
  name?: string;
  /** Whether the caller has a say in it. */
  tainted: boolean;
  serial: number;
  /** What `pruning.ts` has made of it, by depth. */
  sketches: string[] | undefined;
}

/** A call's arguments, or a part of them. */
export interface Input {
  kind: "input";
  path: ArgumentPath;
  parent?: Input;
  children: Map<string, Input>;
  /** Whether it is the result of a validator. */
  validated: boolean;
}

export interface Choice {
  kind: "choice";
  options: Value[];
}

export interface Missing {
  kind: "missing";
}

export const MISSING: Missing = { kind: "missing" };

type Kinded = Exclude<Value, Primitive>;
type OfKind<K, V = Kinded> = V extends { kind: infer Own } ? (K extends Own ? V : never) : never;

export const isPrimitive = (value: Value): value is Primitive => typeof value !== "object" || value === null;
export const is = <K extends Kinded["kind"]>(value: Value, kind: K): value is OfKind<K> =>
  typeof value === "object" && value !== null && value.kind === kind;
export const hasProps = (value: Value): value is ObjectValue | FunctionValue =>
  is(value, "object") || is(value, "function");
export const isVague = (value: Value): value is Opaque | Input | Choice =>
  is(value, "opaque") || is(value, "input") || is(value, "choice");

export const optionsOf = (value: Value): Value[] => (is(value, "choice") ? value.options : [value]);
export const textsOf = (value: Value): string[] => optionsOf(value).filter((option) => typeof option === "string");
/** The items of a list or a set, or the keys of a map. */
export const listedIn = (value: Value): Value[] =>
  is(value, "array") ? value.items : is(value, "map") || is(value, "set") ? [...value.entries.keys()] : [];
export const mayBeMissing = (value: Value): boolean =>
  value === MISSING || (is(value, "choice") && value.options.includes(MISSING));
export const maybe = (value: Value): Value => choice([value, MISSING]);
/** The value, where it is there at all. */
export const present = (value: Value): Value =>
  mayBeMissing(value) ? choice(optionsOf(value).filter((option) => option !== MISSING)) : value;

export const MOST_OPAQUE_OPTIONS = 12;

/** Up to this length, looking through a list is faster than making a set of it. */
const SHORT_LIST = 24;

export function distinctOptions(values: Value[]): Value[] {
  const all: Value[] = [];
  for (const value of values) {
    if (is(value, "choice")) for (const option of value.options) all.push(option);
    else all.push(value);
  }
  if (all.length > SHORT_LIST) return [...new Set(all)];
  const options: Value[] = [];
  for (const option of all) if (!options.includes(option)) options.push(option);
  return options;
}

export function choice(values: Value[]): Value {
  if (values.length === 1) return values[0];
  let options = distinctOptions(values);
  if (options.length === 2 && typeof options[0] === "string" && typeof options[1] === "string") {
    const either = mergeAffixed(options[0], options[1]);
    if (either !== undefined) return either;
  }
  if (options.length > MOST_OPAQUE_OPTIONS) {
    // One unknown says as much as many, and tainted ones multiply in loops that build text.
    const room = [1, MOST_OPAQUE_OPTIONS];
    options = options.filter((option) => !is(option, "opaque") || (room[Number(option.tainted)] as number)-- > 0);
  }
  return options.length <= 1 ? options[0] : { kind: "choice", options };
}

export function mapOptions(value: Value, map: (option: Value) => Value): Value {
  if (!is(value, "choice")) return map(value);
  const options = value.options.map(map);
  return options.every((option, index) => option === value.options[index]) ? value : choice(options);
}

export function isTainted(value: Value): boolean {
  if (isPrimitive(value)) return false;
  if (value.kind === "choice") return value.options.some(isTainted);
  return value.kind === "input" || (value.kind === "opaque" && value.tainted);
}

export function operandsOf(origin: Origin): Value[] {
  switch (origin.op) {
    case "member":
      return [origin.object, origin.key];
    case "call":
      return [origin.callee, ...origin.args];
    case "text":
      return origin.parts;
    case "operator":
      return origin.operands;
    default:
      return [];
  }
}

const LONGEST_NAME = 200;

function nameOf(origin: Origin): string | undefined {
  if (origin.op === "import") return origin.module.replace(/^node:/, "");
  const base = origin.op === "member" ? origin.object : origin.op === "call" ? origin.callee : undefined;
  if (!is(base, "opaque") || base.name === undefined || base.name.length > LONGEST_NAME) return undefined;
  if (origin.op !== "member") return `${base.name}()`;
  if (typeof origin.key !== "string") return undefined;
  if (base.name === "globalThis") return origin.key;
  return origin.key === "default" && base.origin.op === "import" ? base.name : `${base.name}.${origin.key}`;
}

let serial = 0;
/** Numbers unknown values and scopes in the order of their making. */
export const nextSerial = (): number => serial++;

const holdsTaint = (operand: Value): boolean =>
  isTainted(operand) || (is(operand, "array") && operand.items.length < 50 && operand.items.some(isTainted));

/** What is in an answer is not the caller's. The answer itself may be, as the text that `realpath` gives is. */
const isInAnswer = (object: Value, key: Value): boolean =>
  is(object, "opaque") &&
  object.origin.op === "call" &&
  object.origin.isAwaited === true &&
  !(typeof key === "string" && key in String.prototype);

function hasCallersSay(origin: Origin): boolean {
  switch (origin.op) {
    case "key":
    case "tool-name":
      return true;
    case "member":
      return holdsTaint(origin.key) || (holdsTaint(origin.object) && !isInAnswer(origin.object, origin.key));
    case "call":
      return holdsTaint(origin.callee) || origin.args.some(holdsTaint);
    default:
      return operandsOf(origin).some(holdsTaint);
  }
}

export function opaque(at: At, origin: Origin, name = nameOf(origin)): Opaque {
  return {
    kind: "opaque",
    at,
    origin,
    name,
    tainted: hasCallersSay(origin),
    serial: nextSerial(),
    sketches: undefined,
  };
}

/** The reason for an unknown that a limit left. */
export const TOO_LONG = "it takes too many steps to work out";

export const unknown = (at: At, reason?: string): Opaque => opaque(at, { op: "unknown", reason });

export const newInput = (path: ArgumentPath = [], validated = false, parent?: Input): Input => ({
  kind: "input",
  path,
  parent,
  children: new Map(),
  validated,
});

export function childOf(parent: Input, key: string): Input {
  let child = parent.children.get(key);
  if (!child) parent.children.set(key, (child = newInput([...parent.path, key], parent.validated, parent)));
  return child;
}

/** Wrappers ask whether they were given a schema, as in `config.schema ? wrap(config.schema) : NO_ARGUMENTS`. */
const ZOD_OBJECT =
  /^zod[\w/.]*(?:[oO]bject|[uU]nion|intersection|record)\(\)(?:\.(?:strict|passthrough|extend|merge|pick|omit|partial|describe)\(\))*(?:\.shape|(?:\.(?:refine|superRefine|describe)\(\))*)$/;

export const isPositive = (value: Value): boolean =>
  is(value, "opaque") && value.origin.op === "member" && value.origin.isPositive === true;

const isFilledText = (part: Value): boolean => typeof part === "string" && part !== "";

/** True or false where every option agrees. */
export function truthOf(value: Value): boolean | undefined {
  if (isPrimitive(value)) return Boolean(value);
  if (value.kind === "choice") {
    const first = truthOf(value.options[0]);
    return first !== undefined && value.options.every((option) => truthOf(option) === first) ? first : undefined;
  }
  if (isPositive(value)) return true;
  // The parts of a `join` are what its list may hold.
  if (value.kind === "opaque" && value.origin.op === "text")
    return (!value.at.node.type.endsWith("CallExpression") && value.origin.written.some(isFilledText)) || undefined;
  if (value.kind === "opaque")
    return value.name === "Error()" || (!value.tainted && ZOD_OBJECT.test(value.name ?? "")) || undefined;
  return value.kind === "input" ? undefined : value !== MISSING;
}

export const settled = (value: Value): Value =>
  mapOptions(value, (option) => (is(option, "promise") ? settled(option.value) : option));

/** An own property as it was stored, without running a getter. */
export const ownValue = (value: Value, key: string): Value =>
  hasProps(value) ? present(value.props.get(key)) : undefined;
