import { couldBe, hasHoles, holeFor } from "./holes.js";
import type { At } from "../syntax/parse.js";
import { sourcesOf, stringifiedIn } from "./provenance.js";
import {
  choice,
  hasProps,
  is,
  isPositive,
  isPrimitive,
  isTainted,
  isVague,
  mapOptions,
  mayBeMissing,
  opaque,
  optionsOf,
  ownValue,
  truthOf,
  type Opaque,
  type Primitive,
  type Value,
} from "./values.js";
import type { Machine } from "./machine.js";
import { getMember, readInput } from "./members.js";

const LONGEST_TEXT = 1_000_000;
const MOST_SPELLINGS = 8;
const MOST_PARTS = 200;

const GLOBAL_CLASS = /^(?:Object|Array|Map|Set|RegExp|Promise|Date|Error|String|Number|Boolean)$/;

const ARITHMETIC: Record<string, (a: number, b: number) => Primitive> = {
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
};

export const operation = (at: At, operator: string, ...operands: Value[]): Value =>
  opaque(at, { op: "operator", operator, operands });

function operate(m: Machine, at: At, operator: string, ...operands: Value[]): Value {
  if (operands.some(isTainted)) m.emit(at, { kind: "operate", operator, operands });
  return operation(at, operator, ...operands);
}

export function concatenate(at: At, parts: Value[]): Value {
  if (parts.some(isTainted)) return joinedText(at, parts);
  const spellings = parts.reduce<number>((count, part) => count * optionsOf(part).length, 1);
  if (spellings <= MOST_SPELLINGS && parts.every((part) => optionsOf(part).every(isPrimitive))) {
    let texts = [""];
    for (const part of parts) texts = texts.flatMap((text) => optionsOf(part).map((option) => text + String(option)));
    if (texts.every((text) => text.length <= LONGEST_TEXT)) return choice(texts);
  }
  if (parts.some((part) => typeof part === "string" && part !== "")) {
    const text = parts.map((part) => (isPrimitive(part) ? String(part) : holeFor(part))).join("");
    if (text.length <= LONGEST_TEXT) return text;
  }
  return joinedText(at, parts);
}

export function joinedText(at: At, parts: Value[]): Opaque {
  const flat: Value[] = [];
  for (const part of parts) {
    if (is(part, "opaque") && part.origin.op === "text") flat.push(...part.origin.parts);
    else flat.push(part);
  }
  return opaque(at, { op: "text", parts: flat.length > MOST_PARTS ? parts : flat, written: parts });
}

const isTextMethod = (key: Value): boolean =>
  typeof key === "string" && (key in String.prototype || key in Array.prototype || key in RegExp.prototype);

/** A field of what a handler or an API answered is no spelling of the name that led to it. */
function isFieldOfAnswer({ origin }: Opaque): boolean {
  if (origin.op !== "member" || typeof origin.key !== "string" || isTextMethod(origin.key)) return false;
  const call = is(origin.object, "opaque") ? origin.object.origin : undefined;
  if (call?.op !== "call" || !is(call.callee, "opaque")) return false;
  return call.callee.origin.op !== "member" || !isTextMethod(call.callee.origin.key);
}

/** Whether a value is the name of an unknown tool, or is made from that name. */
export const isToolName = (value: Value): boolean =>
  isTainted(value) &&
  sourcesOf(value, (step) => !isFieldOfAnswer(step)).some(
    (source) => is(source, "opaque") && source.origin.op === "tool-name",
  );

/** Whether two values are equal, where that can be told. */
export function equals(a: Value, b: Value, loose = false): boolean | undefined {
  if (typeof a === "string" && typeof b === "string") {
    if (a === b || hasHoles(a) === hasHoles(b)) return a === b;
    return (hasHoles(a) ? couldBe(a, b) : couldBe(b, a)) ? undefined : false;
  }
  // One unknown is equal to itself, as when a name from the environment is both listed and compared with.
  if (a === b && isVague(a) && !isTainted(a)) return true;
  if (is(a, "choice") || is(b, "choice")) {
    const verdicts = new Set(optionsOf(a).flatMap((x) => optionsOf(b).map((y) => equals(x, y, loose))));
    return verdicts.size === 1 ? [...verdicts][0] : undefined;
  }
  if (isVague(a) || isVague(b)) return undefined;
  if (!loose || !isPrimitive(a) || !isPrimitive(b) || typeof a === typeof b) return a === b;
  return (a ?? null) === null || (b ?? null) === null ? (a ?? null) === (b ?? null) : Number(a) === Number(b);
}

export function compare(m: Machine, at: At, a: Value, b: Value, loose = false): boolean | undefined {
  if (isTainted(a) || isTainted(b)) {
    const [subject, other] = isTainted(a) ? [a, b] : [b, a];
    m.emit(at, { kind: "compare", subject, other });
    // An unknown tool takes no tool's branch, so following it shows the dispatch and nothing else.
    if (m.request?.name === undefined && typeof other === "string" && isToolName(subject) && !isTypeOf(subject)) {
      return false;
    }
  }
  if ((isPrimitive(b) && m.kindOf(a)) || (isPrimitive(a) && m.kindOf(b))) return false;
  const first = m.reflector?.identityOf(a);
  const second = first && m.reflector?.identityOf(b);
  if (second) return first === second;
  return equals(a, b, loose) ?? m.request?.hooks.equals?.(a, b);
}

const isTypeOf = (value: Value): boolean =>
  optionsOf(value).some((one) => is(one, "opaque") && one.origin.op === "operator");

export function hasKey(m: Machine, at: At, object: Value, key: Value): Value {
  return mapOptions(object, (one) => {
    if (is(one, "input")) return operation(at, "in", readInput(m, at, one, key));
    if (hasProps(one) && isTainted(key)) m.emit(at, { kind: "lookup", table: one, key });
    if (is(one, "opaque") && typeof key === "string" && m.kindOf(one)) {
      const part = getMember(m, at, one, key);
      // A schema has a getter for its description, even where that gives nothing.
      const isTold = key !== "description" || part !== undefined;
      if (isTold && !m.mayBeAnything(part)) return part !== undefined;
    }
    if (!hasProps(one) || !isPrimitive(key)) return operation(at, "in", key, one);
    if (one.props.has(String(key))) return mayBeMissing(one.props.get(String(key))) ? choice([true, false]) : true;
    const elsewhere = [...one.spreads.map(({ source }) => source), ...(one.proto ? [one.proto] : [])];
    return choice([false, ...elsewhere.map((source) => hasKey(m, at, source, key))]);
  });
}

function instanceOf(m: Machine, at: At, value: Value, type: Value): boolean | undefined {
  if (is(type, "opaque") && !GLOBAL_CLASS.test(type.name ?? "")) return m.reflector?.isInstance(value, type, at);
  if (isVague(value) || (!is(type, "opaque") && !is(type, "function"))) return undefined;
  if (isPrimitive(value)) return false;
  const name = is(type, "opaque") ? type.name?.toLowerCase() : undefined;
  // Nothing that is written out, or that comes as JSON, is a boxed string, number or boolean.
  if (name === "string" || name === "number" || name === "boolean") return false;
  if (name === "object" || name === value.kind) return true;
  let proto = hasProps(value) ? value.proto : undefined;
  for (; hasProps(proto); proto = proto.proto) if (proto === ownValue(type, "prototype")) return true;
  return proto === undefined ? false : undefined;
}

export function binary(m: Machine, at: At, operator: string, left: Value, right: Value): Value {
  // Every length but 0 gives the same answer to these.
  if (
    isPositive(left) &&
    (right === 0 ? /^(?:[<>]=?|[=!]==?)$/.test(operator) : right === 1 && /^(?:>=|<)$/.test(operator))
  )
    return binary(m, at, operator, 1, right);
  if (operator[1] === "=" && (operator[0] === "=" || operator[0] === "!")) {
    const verdict = compare(m, at, left, right, operator.length === 2);
    return verdict === undefined ? operation(at, operator, left, right) : verdict === (operator[0] === "=");
  }
  const isInstance = operator === "instanceof" ? instanceOf(m, at, left, right) : undefined;
  if (isInstance !== undefined) return isInstance;
  if (operator === "in") return hasKey(m, at, right, left);
  if (operator === "+") {
    if (typeof left === "number" && typeof right === "number") return left + right;
    const isNumeric = [left, right].some((side) => optionsOf(side).some((option) => typeof option === "number"));
    const isText = [left, right].some(
      (side) => typeof side === "string" || (is(side, "opaque") && side.origin.op === "text"),
    );
    return isNumeric && !isText ? operate(m, at, operator, left, right) : concatenate(at, [left, right]);
  }
  const compute = ARITHMETIC[operator];
  if (compute && typeof left === "number" && typeof right === "number") return compute(left, right);
  return operate(m, at, operator, left, right);
}

/** Whether a value is sure to be JSON text. A field that was not sent has none. */
function isJsonText(value: Value): boolean {
  const given = stringifiedIn(value);
  return !!given && !optionsOf(given[0]).some((one) => is(one, "input") && one.path.length > 0);
}

function typeOf(m: Machine, at: At, value: Value): Value {
  if (isPrimitive(value)) return typeof value;
  if (isJsonText(value)) return "string";
  if (isVague(value)) return m.kindOf(value) ?? operate(m, at, "typeof", value);
  return value.kind === "function" || value.kind === "native" ? "function" : "object";
}

const truthIn = (m: Machine, value: Value): boolean | undefined =>
  truthOf(value) ?? (m.kindOf(value) || isJsonText(value) ? true : m.request?.hooks.truth?.(value));

export function unary(m: Machine, at: At, operator: string, value: Value): Value {
  if (operator === "void") return undefined;
  if (operator === "typeof") return mapOptions(value, (option) => typeOf(m, at, option));
  if (operator === "!") {
    const truth = truthIn(m, value);
    return truth === undefined ? operation(at, operator, value) : !truth;
  }
  if (isPrimitive(value) && operator !== "~") return operator === "-" ? -Number(value) : Number(value);
  return operate(m, at, operator, value);
}

/** The truth of a condition, where it can be told. */
export function test(m: Machine, at: At, value: Value): boolean | undefined {
  if (isTainted(value)) m.emit(at, { kind: "test", value });
  return truthIn(m, value);
}

const isNegatedSetting = (value: Value): boolean =>
  is(value, "opaque") && !value.tainted && value.origin.op === "operator" && value.origin.operator === "!";

export function logical(m: Machine, at: At, operator: string, left: Value, evaluateRight: () => Value): Value {
  const stopsAt = (option: Value): boolean | undefined => {
    if (operator === "??")
      return isVague(option) ? truthIn(m, option) || undefined : option !== undefined && option !== null;
    const truth = truthIn(m, option);
    return truth === undefined ? undefined : truth === (operator === "||");
  };
  if (operator === "&&") test(m, at, left);
  const options = optionsOf(left);
  if (options.every((option) => stopsAt(option) === true)) return left;
  const kept = options.filter((option) => stopsAt(option) !== false);
  if (kept.length === 0) return evaluateRight();
  const right = m.perhaps(evaluateRight);
  // As `!process.env.ASK || !listed`, which is true whatever the setting.
  if (operator === "||" && right === true && kept.every(isNegatedSetting)) return true;
  if (operator !== "&&") {
    if (isTainted(left)) m.emit(at, { kind: "fallback", first: left, second: right });
    return choice([...kept, right]);
  }
  // What is left of the left side is falsy, so spreading it adds nothing.
  return choice([...kept.map((option) => (isVague(option) ? false : option)), right]);
}
