import type { Merge, MergeCall, TargetKey } from "../model/usage.js";
import { eventsOf, stackOf, type Event, type EventOf } from "../interpret/events.js";
import { heldIn, inputsIn, keyOwner } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, isTainted, optionsOf, type Input, type Opaque, type Value } from "../interpret/values.js";
import { comesFrom } from "./own-checks.js";
import { methodOf, nameOf } from "./steps.js";
import { argumentAt, inputsOf } from "./usage.js";

export const PROTOTYPE_KEYS = ["__proto__", "constructor", "prototype"];

type MergeKind = "shallow" | "deep" | "path";

const LODASH = /^(?:_|lodash(?:-es)?(?:[./]fp)?)[./](\w+)(?:\.js)?$/;

function kindOf({ callee, args }: EventOf<"call">): MergeKind | undefined {
  const name = nameOf(callee);
  if (name === "Object.assign") return "shallow";
  if (/^deepmerge(?:\.all)?$/.test(name)) return "deep";
  if (/^(?:(?:jquery|\$)(?:\(\))?\.)?extend$/i.test(name)) return args[0] === true ? "deep" : undefined;
  const method = LODASH.exec(name)?.[1] ?? "";
  if (/^(?:merge|mergeWith|defaultsDeep)$/i.test(method)) return "deep";
  return /^(?:set|setWith)$/i.test(method) ? "path" : undefined;
}

/** Whether the handler compares a key with `__proto__`, or looks it up, before it goes on. */
function isScreened(events: Event[], isKey: (value: Value) => boolean): boolean {
  const namesProto = (value: Value): boolean =>
    value === "__proto__" ||
    (is(value, "regexp") && value.source.includes("__proto__")) ||
    (is(value, "array") && value.items.includes("__proto__")) ||
    (is(value, "set") && value.entries.has("__proto__"));
  return events.some((event) => {
    if (event.kind === "compare") return namesProto(event.other) && isKey(event.subject);
    if (event.kind === "lookup") return (is(event.table, "array") || is(event.table, "set")) && isKey(event.key);
    return (
      event.kind === "call" &&
      [event.receiver, ...event.args].some(namesProto) &&
      [event.receiver, ...event.args].some(isKey)
    );
  });
}

/** The arguments whose own keys a source has. A deep merge also reaches those that it holds. */
function mergedInputs(source: Value, isDeep: boolean): Input[] {
  if (isDeep) return heldIn(source).filter((part) => is(part, "input"));
  return optionsOf(source).flatMap((one) =>
    is(one, "object") ? one.spreads.flatMap((spread) => inputsOf(spread.source)) : inputsOf(one),
  );
}

/** The call, where it is given the caller's JSON and nothing else. */
function plainDataCall(call: EventOf<"call">, input: Input, events: Event[]): MergeCall | undefined {
  const index = call.args.findIndex((arg) => inputsOf(arg).includes(input));
  const isEmpty = (one: Value): boolean => is(one, "object") && one.props.size === 0 && one.spreads.length === 0;
  const overlaps = ({ path }: Input): boolean => path.every((key, depth) => key === (input.path[depth] ?? key));
  const isPlainData =
    index >= 0 &&
    optionsOf(call.args[index]).every((one) => one === input || isEmpty(one) || (isPrimitive(one) && !one)) &&
    !eventsOf(events, "write").some(({ target }) => inputsOf(target).some(overlaps));
  if (!isPlainData) return undefined;
  const helpers = stackOf(call).flatMap(({ frame }, depth) => (depth > 0 && frame.callee?.at) || []);
  return { at: call.at, index, copies: /(?:assign|[./]merge)(?:\.js)?$/.test(nameOf(call.callee)), helpers };
}

function libraryMerges(events: Event[]): Merge[] {
  return eventsOf(events, "call").flatMap((call) => {
    const kind = kindOf(call);
    if (kind === undefined || kind === "path") return [];
    const isDeep = kind === "deep";
    const sources = nameOf(call.callee).startsWith("deepmerge") ? call.args : call.args.slice(1);
    // Copying the arguments' keys back onto the arguments brings in nothing new.
    const targets = isDeep ? [] : inputsOf(call.args[0]);
    // Assigning to `__proto__` makes no key, so a copy that is made key by key hands none on.
    const isAssigned = (source: Value): boolean =>
      is(source, "object") &&
      source.at.node.type === "ObjectExpression" &&
      source.at.node.properties.length === 0 &&
      eventsOf(events, "write").some(({ target, key }) => target === source && keyOwner(key));
    return sources
      .filter((source) => isDeep || !isAssigned(source))
      .flatMap((source) => mergedInputs(source, isDeep))
      .filter((input) => !targets.includes(input))
      .map((input) => ({ ...argumentAt(call.at, input), isDeep, call: plainDataCall(call, input, events) }));
  });
}

/** `target[key]`, where the caller chose the key and the target inherits from `Object.prototype`. */
const chosenMembers = (target: Value): { object: Value; key: Value }[] =>
  optionsOf(target).flatMap((one) => {
    if (!is(one, "opaque") || one.origin.op !== "member" || !one.tainted) return [];
    const { object } = one.origin;
    const isBare = is(object, "object") && object.at.node.type === "CallExpression";
    return isBare || is(object, "array") ? [] : [one.origin];
  });

/** A function that copies an argument's keys and calls itself on the target's own value for each. */
function recursiveMerges(events: Event[]): Merge[] {
  return eventsOf(events, "enter").flatMap((event) => {
    if (!event.args.some((arg) => chosenMembers(arg).length > 0)) return [];
    const rounds = stackOf(event).filter(({ frame }) => frame.callee?.at.node === event.callee.at.node);
    const at = rounds.length === 1 ? rounds[0]?.frame.site : undefined;
    if (!at) return [];
    const input = event.args
      .flatMap(chosenMembers)
      .map(({ key }) => keyOwner(key))
      .find(Boolean);
    const isKey = (value: Value): boolean => keyOwner(value) === input;
    // A walk that converts the values of an argument writes each back under a key that it had.
    const writes = eventsOf(events, "write").some(
      ({ key, target }) => isKey(key) && !mergedInputs(target, false).some((one) => one === input),
    );
    return input && writes && !isScreened(events, isKey) ? [{ ...argumentAt(at, input), isDeep: true }] : [];
  });
}

export const mergesOf = ({ events }: Trace): Merge[] => [...libraryMerges(events), ...recursiveMerges(events)];

/** An entry that an argument picks from a table is no piece of that argument. */
const isSplitting = (step: Opaque): boolean =>
  step.origin.op === "member" ? isTainted(step.origin.object) : /^(?:split|slice|pop|at)$/.test(methodOf(step) ?? "");

/** Whether a key can still be `__proto__` after this step, which a hash or a prefix rules out. */
const keepsKey = (step: Opaque): boolean => isSplitting(step) || /^(?:trim|toLowerCase)$/.test(methodOf(step) ?? "");

function targetKeysIn(event: Event): Value[] {
  const keysOf = (target: Value): Value[] =>
    chosenMembers(target)
      .filter(({ object }) => is(object, "object"))
      .map(({ key }) => key);
  if (event.kind === "write") return isTainted(event.key) ? keysOf(event.target) : [];
  if (event.kind !== "call") return [];
  const kind = kindOf(event);
  if (kind === "path") return [event.args[1]];
  return kind ? keysOf(event.args[event.args[0] === true ? 1 : 0]) : [];
}

/** The arguments in `store[args.key]` as the target of a merge, and in the path of a lodash `set`. */
export function targetKeysOf({ events }: Trace): TargetKey[] {
  return events.flatMap((event) =>
    targetKeysIn(event).flatMap((key) =>
      inputsIn(key, keepsKey).flatMap((input) => {
        const isKey = (value: Value): boolean => comesFrom(value, input);
        const isOwnKeyTested = eventsOf(events, "call").some(
          ({ method, args }) => /^(?:hasOwn|hasOwnProperty)$/.test(method ?? "") && args.some(isKey),
        );
        if (isOwnKeyTested || isScreened(events, isKey)) return [];
        return [{ ...argumentAt(event.at, input), isVerbatim: inputsIn(key, isSplitting).includes(input) }];
      }),
    ),
  );
}
