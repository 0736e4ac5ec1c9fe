import type { Usage } from "../model/usage.js";
import { ANY, type ArgumentPath, type Schema } from "../schema/types.js";
import { eventsOf, type Event } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, optionsOf, ownValue, type Input, type Opaque, type Value } from "../interpret/values.js";
import { isIdleHook, onlyComputes, withoutRecords } from "./early-use.js";
import { isAction } from "./failure.js";
import { sendsNothingYet } from "./hand-tries.js";
import { usesArguments } from "./lost-arguments.js";
import { comesFrom, typeOfOperands } from "./own-checks.js";
import { calleeNameOf, methodOf, nameOf, receiverOf } from "./steps.js";
import type { TracedTool } from "./traced.js";
import { escapesOf, inputsOf, makesJson, readsOf, valuesOf, writesError } from "./usage.js";
import { isSamePath } from "../schema/paths.js";

const TESTABLE = new Set(["type", "enum", "description", "title", "default", "examples"]);
const FORM_CHECK = /^(?:uuid|guid|number)$/;
const FORM_TEST = /^(?:Number\.)?is(?:NaN|Finite|(?:Safe)?Integer)$|ObjectId\.isValid$|^uuid\.validate$|\.isUUID$/;

/** Whether the handler tests all that the schema says of a property: its type with `typeof`, or its values with a list. */
export function isTested(key: string, schema: Schema, events: Event[]): boolean {
  if (typeof schema !== "object" || !Object.keys(schema).every((word) => TESTABLE.has(word))) return false;
  const isListed = eventsOf(events, "lookup").some(
    (lookup) => (is(lookup.table, "array") || is(lookup.table, "set")) && comesFrom(lookup.key, { path: [key] }),
  );
  if (schema.enum || (isListed && schema.type === "string")) return isListed;
  return eventsOf(events, "compare").some(
    ({ subject, other, logging }) =>
      !logging &&
      other !== "object" &&
      other === schema.type &&
      typeOfOperands(subject).some(({ path }) => isSamePath(path, [key])),
  );
}

const KEEPS_FORM = /^(?:trim|toString|to(?:Lower|Upper)Case)$/;
const keepsForm = (step: Opaque): boolean =>
  step.origin.op === "member" || calleeNameOf(step) === "String" || KEEPS_FORM.test(methodOf(step) ?? "");

const isAnchored = (pattern: Value): boolean => is(pattern, "regexp") && /^\^.*\$$/.test(pattern.source);

/** Whether a chain such as `z.string().uuid()` fixes the form of all of a value. */
function fixesForm(schema: Value): boolean {
  if (!is(schema, "opaque") || schema.origin.op !== "call" || methodOf(schema) === "or") return false;
  return FORM_CHECK.test(methodOf(schema) ?? "") || isAnchored(schema.origin.args[0]) || fixesForm(receiverOf(schema));
}

function formTestedBy(event: Event): Input[] {
  if (event.kind === "validate") return fixesForm(event.validator) ? [event.input] : [];
  if (event.kind !== "call" || event.logging) return [];
  const {
    method = "",
    callee,
    receiver,
    args: [first],
  } = event;
  const [pattern, subject] = method === "match" ? [first, receiver] : [receiver, first];
  if (isAnchored(pattern)) return inputsIn(subject, keepsForm);
  return FORM_TEST.test(nameOf(callee)) ? inputsIn(first) : [];
}

export const formTestedIn = ({ events }: Trace): ArgumentPath[] => events.flatMap(formTestedBy).map(({ path }) => path);

/** Whether an event at most asks if there are arguments, or copies them. Looking at one of them takes a read. */
const onlyPassesAlong = ({ kind }: Event): boolean => /^(?:enter|enumerate|fallback|test|compare|operate)$/.test(kind);

export function harmlessnessOf({ schema, trace }: TracedTool): Usage["harmless"] {
  if (!trace || trace.cutShort || typeof schema?.json !== "object" || schema.limitations.length > 0) return undefined;
  const { properties = {}, allOf, anyOf, oneOf, $ref } = schema.json;
  if (allOf || anyOf || oneOf || $ref) return undefined;
  const work = withoutRecords(trace);
  const { events } = work;
  if (Object.keys(properties).length > 0) {
    // A tool that is switched off may quote the call in its refusal.
    const alwaysRefuses = optionsOf(trace.result).every((outcome) => ownValue(outcome, "isError") === true);
    const isUnused = events.every(
      (event) => onlyPassesAlong(event) || writesError(event) || (alwaysRefuses && makesJson(event)),
    );
    return isUnused && (alwaysRefuses || inputsIn(trace.result).length === 0) ? "unused" : undefined;
  }

  // A flag that is only compared with a constant, as a dispatcher does for every tool, can hold anything.
  const flags = eventsOf(events, "compare").flatMap(({ subject, other }) =>
    other && isPrimitive(other) ? inputsOf(subject) : [],
  );
  // Going through the keys, as to warn of unknown ones, matters only where a value is then put to use.
  const isIdle = (input: Input): boolean =>
    input.path[0] === ANY &&
    !comesFrom(trace.result, input) &&
    !events.some((event) => isAction(event) && valuesOf(event).some((value) => comesFrom(value, input)));
  const readsFlagsOnly = readsOf(work).every(({ input }) => flags.includes(input) || isIdle(input));
  if (!readsFlagsOnly) return events.some(usesArguments) || inputsIn(trace.result).length > 0 ? undefined : "read";
  // Their JSON may be made only for a record or the key of a cache, a hook only shows them, and a callee that may be unknown was followed too.
  const isSent = events.some(usesArguments) || inputsIn(trace.result).length > 0;
  const isFollowed = ({ at }: Event): boolean => eventsOf(events, "enter").some((one) => one.at.node === at.node);
  const isKept = (event: Event): boolean =>
    makesJson(event)
      ? !isSent || sendsNothingYet(event)
      : event.kind === "call" && (isIdleHook(event) || isFollowed(event) || (!isSent && onlyComputes(event)));
  if (escapesOf({ ...trace, events: events.filter((event) => !isKept(event)) }).length === 0) return "no-arguments";
  return schema.json.additionalProperties ? undefined : "handed-on";
}
