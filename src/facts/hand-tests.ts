import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { isForEffect } from "../interpret/escapes.js";
import { NUMBER_TEST, ORDERS, unconverted } from "../interpret/probing-run.js";
import { inputsIn, isMadeNumber, isParsedNumber, sourcesOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, isTainted, type Input, type Opaque, type Value } from "../interpret/values.js";
import { ANY } from "../schema/types.js";
import { ancestorsOf, contains, isWithin } from "../syntax/ast.js";
import { textOf, type At } from "../syntax/parse.js";
import { isRecorded } from "./early-use.js";
import { isAction } from "./failure.js";
import { asksNoForm, decidesRefusal, placesOf, refusedAnswersOf, type RefusedAnswer } from "./refusing-tests.js";
import { calleeNameOf, methodOf, nameOf, receiverOf, searchKeyOf } from "./steps.js";
import { inputsOf, valuesOf } from "./usage.js";

// Following a handler with a bad value shows what it is sure to refuse. The code around a test shows what it may
// refuse, which is enough to keep us from saying that nothing checks an argument.

const TYPE_TEST = /^(?:Array\.isArray|Number\.is(?:Integer|SafeInteger|Finite))$/;
const NAMES_TEST = /^(?:is(?!Empty|Nil|Null|Undefined)[A-Z]|valid)/;
/** These refuse by throwing. */
const PARSES = /^(?:URL|BigInt|JSON\.parse|.*\.(?:ObjectId|PublicKey))$/;
/** Asked of a number or an object, these throw. */
const OF_TEXT = /^(?:trim|startsWith|endsWith|match|includes)$/;

const needsText = (step: Opaque): boolean =>
  step.origin.op !== "text" && !/^(?:String|JSON)\b/.test(calleeNameOf(step));

const isOfText = (event: Event): boolean =>
  event.kind === "call" && OF_TEXT.test(event.method ?? "") && inputsIn(event.receiver, needsText).length > 0;

const isOfForm = ({ receiver, callee }: EventOf<"call">): boolean =>
  is(receiver, "regexp") || PARSES.test(nameOf(callee));

const looksAtFile = (event: Event): boolean =>
  event.kind === "call" && /^fs\b.*\.(?:realpath|exists|l?stat|access)(?:Sync)?$/.test(nameOf(event.callee));

/** A check whose code is out of sight, and which answers by throwing. */
const isAssertion = (event: Event): boolean =>
  event.kind === "call" && /^(?:(?:assert|validate)[A-Z]|ow$)/.test(event.method ?? "") && isForEffect(event.at);

export function typeTestedBy(event: Event): Value {
  if (event.kind === "operate") return event.operator === "typeof" ? event.operands[0] : undefined;
  return event.kind === "call" && TYPE_TEST.test(nameOf(event.callee)) ? event.args[0] : undefined;
}

/** What is asked to be a number, as by `isNaN(Number(limit))` or `Number(limit) || 10`. */
export function numberTestedBy(event: Event): Value {
  if (event.kind === "call") return NUMBER_TEST.test(nameOf(event.callee)) ? unconverted(event.args[0]) : undefined;
  const { node } = event.at;
  const isOr = node.type === "LogicalExpression" && node.operator === "||";
  return event.kind === "fallback" && isOr && isMadeNumber(event.first) ? unconverted(event.first) : undefined;
}

/** What an event asks the type of, compares with a constant, parses or looks for in a list. */
export function examinedBy(event: Event): Value {
  if (event.kind === "compare")
    return /^(?:string|boolean|number)$/.test(typeof event.other) ? event.subject : undefined;
  if (event.kind === "call" && isOfForm(event)) return event.args[0];
  if (event.kind === "operate" && ORDERS.test(event.operator)) return unconverted(event.operands.find(isMadeNumber));
  return event.kind === "lookup" ? event.key : (numberTestedBy(event) ?? typeTestedBy(event));
}

const isFixed = (table: Value): boolean =>
  is(table, "array") || is(table, "set") || (is(table, "object") && table.props.size > 0 && table.spreads.length === 0);

/** The value whose type or form an event asks about. */
function testedBy(event: Event): Value {
  if (event.kind === "validate") return event.input;
  if (event.kind === "compare" && event.at.node.type === "SwitchStatement") return unconverted(event.subject);
  if (event.kind === "compare") return event.other === true ? event.subject : undefined;
  if (event.kind === "lookup") return isFixed(event.table) ? event.key : undefined;
  if (event.kind !== "call") return typeTestedBy(event);
  if (isOfText(event)) return event.receiver;
  return isOfForm(event) || isAssertion(event) || NAMES_TEST.test(event.method ?? "") ? event.args[0] : undefined;
}

const ASKS_KIND = /^(?:instanceof|%|\|)$/;
/** Built-ins that make something of a value which tells its form, and the names of a library's tests. */
const TELLS_FORM =
  /^(?:Date|Number|Math\.(?:floor|round|trunc)|Object\.(?:prototype|getPrototypeOf)|path|moment|dayjs)\b|(?:\bis[A-Z]\w*|[vV]alid\w*|\.canParse|\.test|\.exec|\.every)$/;

/** Whether a step works on an argument in place, as opposed to handing it to a service or writing it into a text. */
function staysWith(step: Opaque): boolean {
  const { op } = step.origin;
  if (op !== "call") return op !== "text" && !searchKeyOf(step);
  const method = methodOf(step) ?? "";
  const isOfValue = (method in String.prototype || method in Date.prototype) && isTainted(receiverOf(step));
  return !asksNoForm(step) && (isOfValue || TELLS_FORM.test(calleeNameOf(step) || `.${method}`));
}

/** To compare one of these is a policy of access, which every tool of a server shares. */
const CREDENTIAL = /token|secret|password|api_?key/i;

/** The argument that is refused unless it is the same as a setting, as in `if (db !== config.db) throw`. */
function pinnedBy(subject: Value, answer: boolean): Input[] {
  const origin = is(subject, "opaque") ? subject.origin : undefined;
  if (origin?.op !== "operator" || origin.operator !== (answer ? "!==" : "===")) return [];
  const isSetting = (one: Value): boolean => !isPrimitive(one) && !isTainted(one);
  return origin.operands.some(isSetting)
    ? origin.operands.flatMap(inputsOf).filter(({ path }) => path.length === 1 && !CREDENTIAL.test(path.join()))
    : [];
}

/** The arguments of which a refused answer asks more than that they are there, or are within bounds. */
function questionedIn({ subject, answer }: RefusedAnswer): Input[] {
  const key = searchKeyOf(subject);
  if (key) return answer ? [] : inputsIn(key, staysWith).filter(({ path }) => path.length === 1);
  // A pattern takes any value, so one that refuses a match lets the wrong types through.
  if (answer && is(subject, "opaque") && methodOf(subject) === "test") return [];
  // What is no number is beyond no bound.
  const origin = answer && is(subject, "opaque") ? subject.origin : undefined;
  if (origin?.op === "operator" && ORDERS.test(origin.operator) && origin.operands.some(isMadeNumber)) return [];
  const pinned = pinnedBy(subject, answer);
  if (pinned.length > 0) return pinned;
  return sourcesOf(subject, staysWith).flatMap((step) => {
    // A text has no field to find, so a test of one refuses it.
    if (is(step, "input")) return step.path.length > 1 && step.path[1] !== "length" && step.path[1] !== ANY ? step : [];
    if (!is(step, "opaque")) return [];
    const isQuestion = step.origin.op === "operator" ? ASKS_KIND.test(step.origin.operator) : step.origin.op === "call";
    return isQuestion ? inputsIn(step, staysWith) : [];
  });
}

/** As in `if (process.env.STRICT) check(args)` and `try { check(args) } catch {}`. */
const isSkippable = (at: At): boolean =>
  ancestorsOf(at).some((node) =>
    node.type === "TryStatement"
      ? node.handler?.body.body.length === 0
      : node.type === "IfStatement" && textOf({ ...at, node: node.test }).includes("process.env"),
  );

const ASKS_FOR_TEXT = /^typeof ([\w.?]+) ===? ["']string["'](?: &&|$)/;

/** As the test of `id` in `if (typeof id === "string") { if (id.startsWith("#")) throw … }`, which other types pass by. */
const isForTextOnly = (at: At): boolean =>
  ancestorsOf(at).some((node) => {
    if (node.type !== "IfStatement" || node.alternate || !contains(node.consequent, at.node)) return false;
    const [, subject] = ASKS_FOR_TEXT.exec(textOf({ ...at, node: node.test })) ?? [];
    return subject !== undefined && textOf(at).includes(subject);
  });

/** As the test in `if (options.url) { if (!isUrl(options.url)) throw … }`, which `options` of a wrong type pass by. */
const isOnlyIfThere = (field: Input, test: Event, events: Event[]): boolean =>
  field.path.length > 1 &&
  eventsOf(events, "test").some(({ value, at }) => {
    const { node } = at;
    if (node.type !== "IfStatement" || node.alternate || !inputsOf(value).includes(field)) return false;
    return placesOf(test).some((place) => isWithin(place, { ...at, node: node.consequent }));
  });

const mayBePassed = (at: At): boolean => isSkippable(at) || isForTextOnly(at);

/** The top-level keys whose type or form the handler tests ahead of their use, with a refusal for a bad one. */
export function keysTestedIn({ events }: Trace): Set<string> {
  const tested = new Set<string>();
  const used = new Set<string | undefined>();
  // A call whose answer decides on a refusal, as that of `isUuid(id)` does, is the test and no use.
  const asking = new Set(
    eventsOf(events, "test")
      .flatMap(({ value }) => sourcesOf(value))
      .flatMap((step) => (is(step, "opaque") && staysWith(step) ? step.at.node : [])),
  );
  let looked = 0;
  const isUsedBefore = (index: number, key: string): boolean => {
    for (; looked < index && !used.has(key); looked++) {
      const event = events[looked] as Event;
      for (const value of isAction(event) && !asking.has(event.at.node) && !looksAtFile(event) ? valuesOf(event) : [])
        for (const { path } of inputsIn(value)) used.add(path[0]);
    }
    return used.has(key);
  };
  const isUsedAsSent = (key: string): boolean =>
    events
      .filter((event) => isAction(event))
      .flatMap(valuesOf)
      .some((value) => inputsIn(value, (step) => !isMadeNumber(step)).some(({ path }) => path[0] === key));
  for (const [index, event] of events.entries()) {
    const refused = event.kind === "test" && !isRecorded(event) ? refusedAnswersOf(event) : [];
    for (const {
      path: [key],
    } of refused.flatMap(questionedIn).filter((input) => !isOnlyIfThere(input, event, events)))
      if (key !== undefined && key !== ANY && !placesOf(event).some(mayBePassed) && !isUsedBefore(index, key))
        tested.add(key);
    const subject = testedBy(event);
    if (subject === undefined || isRecorded(event)) continue;
    // A list, a pattern or `isNaN` is often asked of a conversion.
    const isOfType =
      event.kind === "operate" ||
      event.kind === "compare" ||
      (event.kind === "call" && /^(?:Array\.isArray|URL)$/.test(nameOf(event.callee)));
    for (const { path } of isOfType ? inputsOf(subject) : inputsIn(subject, isOfText(event) ? needsText : undefined)) {
      const [key] = path;
      if (key === undefined || path.length > 1 || tested.has(key) || used.has(key)) continue;
      if (isParsedNumber(subject) && isUsedAsSent(key)) continue;
      const places = placesOf(event);
      const { node } = event.at;
      const isNegative =
        event.kind === "call" ? event.method === "isNaN" : node.type === "BinaryExpression" && node.operator[0] === "!";
      const isGood = !isNegative;
      const mayRefuse =
        event.kind === "validate" ||
        isAssertion(event) ||
        decidesRefusal(places, isGood) ||
        (isOfText(event) && decidesRefusal(places, false));
      if (mayRefuse && !places.some(mayBePassed) && !isUsedBefore(index, key)) tested.add(key);
    }
  }
  return tested;
}
