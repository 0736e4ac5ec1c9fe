import type * as t from "@babel/types";
import { isSamePath } from "../schema/paths.js";
import type { Json } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import { enter } from "./calls.js";
import { eventsOf, type Check } from "./events.js";
import { Abort, Found, thrownAt, unlessFound } from "./exceptions.js";
import { chain, settlingOr, throwOf, unlessThrown } from "./failing-run.js";
import { atOf, type Machine } from "./machine.js";
import type { Invocation } from "./frames.js";
import type { Hooks } from "./hooks.js";
import { isMadeNumber, isParsedNumber, moduleOf, PATH_FUNCTION, stringifiedIn } from "./provenance.js";
import { isAside } from "./pruning.js";
import type { Trace } from "./trace.js";
import { failureOf } from "./validators.js";
import { childOf, is, isPrimitive, mapOptions, opaque, optionsOf, type Input, type Value } from "./values.js";

export interface Bound {
  keyword: "minimum" | "maximum";
  limit: number;
}

/** Whether a value is a number that keeps to the bound. */
export const keepsTo = ({ keyword, limit }: Bound, value: Value): boolean =>
  typeof value === "number" && (keyword === "minimum" ? value >= limit : value <= limit);

/** A call with one field spelt out. The others stay unknown, apart from their types. */
export interface Probe {
  /** The fields that are sent, each with its JSON type where it has just one. */
  fields: Map<string, string | undefined>;
  /** A field that is in none of the handler's lists of values. */
  unlisted?: string;
  /** Set where that field is a number which breaks a bound. */
  beyond?: Bound;
  /** Without a value, the key is left out. */
  change?: { key: string; value: Json | undefined };
  /** Whether a built-in that takes only text throws for another value, as it does inside a test of that field. */
  throwsForType?: boolean;
  /** The calls that lead to a watched expression. */
  way?: ReadonlySet<t.Node>;
}

/** As in `args = {}` or `args = null`. Arguments were sent, so it is not taken. */
const isDefault = (value: Value): boolean =>
  value === null || value === undefined || (is(value, "object") && value.props.size + value.spreads.length === 0);

/** The type of a field that is taken to be of a wrong one. No JSON value has it. */
export const WRONG_TYPE = "symbol";
export const ORDERS = /^[<>]=?$/;
export const NUMBER_TEST = /^(?:Number\.)?is(?:NaN|Finite|(?:Safe)?Integer)\b/;

/** What a number was made from, as by `parseInt(String(limit))`. */
export const unconverted = (value: Value): Value =>
  mapOptions(value, (one) =>
    is(one, "opaque") && one.origin.op === "call" && (isMadeNumber(one) || one.name === "String()")
      ? unconverted(one.origin.args[0])
      : one,
  );

/** Answers `typeof`, `Array.isArray` and a test for a number, where the type of a field is given. */
function typeAnswer(value: Value, input: Input, { fields }: Probe): Value {
  if (!is(value, "opaque")) return value;
  const { origin, name = "" } = value;
  const typeOf = (field: Value): string | undefined =>
    is(field, "input") && field.parent === input ? fields.get(field.path[0] ?? "") : undefined;
  if (origin.op === "call" && NUMBER_TEST.test(name)) {
    const [subject] = origin.args;
    // `Number.isNaN` converts nothing, so it is false for any text.
    const isBlind = (name === "Number.isNaN()" && is(subject, "input")) || optionsOf(subject).some(isParsedNumber);
    return !isBlind && typeOf(unconverted(subject)) === WRONG_TYPE ? name.includes("NaN") : value;
  }
  // What is no number is neither above a bound nor below it.
  const bounded =
    origin.op === "operator" && ORDERS.test(origin.operator) ? origin.operands.find(isMadeNumber) : undefined;
  if (typeOf(unconverted(bounded)) === WRONG_TYPE && !isParsedNumber(bounded)) return false;
  const isTypeOf = origin.op === "operator" && origin.operator === "typeof";
  const isArrayTest = origin.op === "call" && name === "Array.isArray()";
  const type = typeOf(isTypeOf ? origin.operands[0] : isArrayTest ? origin.args[0] : undefined);
  if (type === undefined) return value;
  if (isArrayTest) return type === "array";
  return type === "integer" ? "number" : type === "array" || type === "null" ? "object" : type;
}

/** Answers an ordering of the field that breaks a bound and a number that keeps to it. */
function orderAnswer(value: Value, input: Input, { unlisted, beyond }: Probe): boolean | undefined {
  const origin = beyond && is(value, "opaque") ? value.origin : undefined;
  if (!beyond || !unlisted || origin?.op !== "operator" || !ORDERS.test(origin.operator)) return undefined;
  const side = origin.operands.findIndex((one) => unconverted(one) === childOf(input, unlisted));
  if (side < 0 || !keepsTo(beyond, origin.operands[1 - side])) return undefined;
  const asksIfGreater = origin.operator.startsWith(">") === (side === 0);
  return asksIfGreater === (beyond.keyword === "maximum");
}

const isUrlOf = (value: Value, text: Value): boolean =>
  is(value, "opaque") &&
  value.name === "URL()" &&
  value.origin.op === "call" &&
  value.origin.args.at(text === undefined ? 0 : -1) === text;

/** A library's test of a text, such as `isAddress` or `isEmail`. */
const ASKS_FORM = /^is(?!Empty|Nil|Null|Undefined|Num|Int|Finite|NaN|Object|Plain|Array|Bool)[A-Z]/;

const isPlainMethodCall = (node: t.Node): boolean =>
  node.type === "CallExpression" && node.callee.type === "MemberExpression";

/** Whether a call needs `value` to be a string. A list has some of a string's methods. */
function needsText({ callee, receiver, method = "", args, at: { node } }: Invocation, value: Value): boolean {
  if (receiver === value && (value !== undefined || isPlainMethodCall(node)))
    return method in String.prototype && !(method in Array.prototype);
  return is(callee, "opaque") && PATH_FUNCTION.test(callee.name ?? "") && args.includes(value);
}

const TAKES_OTHER_TYPES = /\.(?:coerce|preprocess|catch|union|or|any|unknown)\b/;

/** The validators that are given one field. They are taken to refuse a bad value, unless they take more than one type. */
export const checksOfField = ({ events }: Trace, key: string): Check[] =>
  eventsOf(events, "validate").filter(
    ({ input, validator }) =>
      isSamePath(input.path, [key]) && !(is(validator, "opaque") && TAKES_OTHER_TYPES.test(validator.name ?? "")),
  );

/** Follows a call again with such arguments. Undefined where nothing stops it ahead of a watched expression. */
export function runWithProbe(trace: Trace, probe: Probe, watched: ReadonlySet<t.Node>): Trace | undefined {
  const { fields, change, unlisted, throwsForType, way } = probe;
  const fieldChecks = change ? checksOfField(trace, change.key) : [];
  const vary = (hooks: Hooks, m: Machine, input: Input): Hooks => {
    let sent: Value;
    let spelt: Value;
    const argumentsAt = (at: At): Value => {
      const entries = new Map<string, Value>([...fields.keys()].map((key) => [key, childOf(input, key)]));
      if (change?.value !== undefined) entries.set(change.key, (spelt = m.data(at, change.value)));
      else if (change) entries.delete(change.key);
      return m.object(at, [...entries]);
    };
    const isUnlisted = (value: Value): boolean => unlisted !== undefined && value === childOf(input, unlisted);
    const isNotANumber = (value: Value): boolean =>
      !!unlisted && fields.get(unlisted) === WRONG_TYPE && isMadeNumber(value) && isUnlisted(unconverted(value));
    return {
      ...hooks,
      trial: "probing",
      overlooks: (call) => !!hooks.overlooks?.(call) && isAside(m, call),
      mayAbort: true,
      // The field that is in no list was sent, and is none of the values that it is compared with.
      truth: (value) => (isUnlisted(value) ? true : isNotANumber(value) ? false : hooks.truth?.(value)),
      equals: (a, b) => (isUnlisted(a) && isPrimitive(b) ? false : hooks.equals?.(a, b)),
      call(call) {
        const { callee, receiver, method, args, at } = call;
        if (throwsForType && sent && typeof spelt !== "string") {
          if (needsText(call, spelt)) return { value: thrownAt(at) };
          if (args[0] === spelt && moduleOf(callee) && ASKS_FORM.test(method ?? "")) return { value: false };
        }
        const check = spelt !== undefined && args.includes(spelt) && fieldChecks.find((one) => one.at.node === at.node);
        if (check) return { value: failureOf(m, call, check) };
        const isListTest =
          (is(receiver, "array") && method === "includes") || (is(receiver, "set") && method === "has");
        if (isListTest && isUnlisted(args[0])) return { value: false };
        const answer = hooks.call?.(call) ?? throwOf(call) ?? chain(m, call);
        // A known value looks to be no argument, so the helper that checks it or sends it could be passed over.
        const matters =
          spelt !== undefined &&
          is(callee, "function") &&
          (args.includes(spelt) || (!!way?.has(at.node) && isAside(m, call)));
        return answer ?? (matters ? { value: enter(m, callee, receiver, args, at) } : undefined);
      },
      expression: settlingOr((given, node, scope) => {
        if (watched.has(node)) throw new Found();
        // The field that is spelt out or left out is never a URL.
        if (change && sent && isUrlOf(given, spelt)) throw new Abort(thrownAt(atOf(scope, node)));
        const live = unlessThrown(m, given, node);
        const { value } = hooks.expression?.(live, node, scope) ?? { value: live };
        // An agent turns one provider's arguments into text, as another's come, and parses them again further on.
        if (sent && stringifiedIn(value)?.[0] === sent && is(value, "opaque") && value.origin.op === "call")
          return { value: opaque(value.at, { ...value.origin, args: [input] }) };
        // The field was sent, so a default beside it is not taken.
        const [sole, ...others] = optionsOf(value).filter((one) => !isPrimitive(one));
        if (others.length === 0 && isUnlisted(sole)) return { value: sole };
        const isField = !optionsOf(value).includes(input);
        if (isField) return { value: orderAnswer(value, input, probe) ?? typeAnswer(value, input, probe) };
        sent ??= argumentsAt(atOf(scope, node));
        return { value: mapOptions(value, (one) => (one === input || isDefault(one) ? sent : one)) };
      }),
    };
  };
  return unlessFound(() => trace.again(vary));
}
