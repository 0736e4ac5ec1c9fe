import { eventsOf, isInside, isSamePlace, type Event, type EventOf } from "../../interpret/events.js";
import { inputsIn } from "../../interpret/provenance.js";
import type { Trace } from "../../interpret/trace.js";
import { is, isPrimitive, optionsOf, ownValue, type Input } from "../../interpret/values.js";
import type { Weakness } from "../../model/site.js";
import type { SchemaObject } from "../../schema/types.js";
import { isCall, lastName } from "../../syntax/ast.js";
import { isRecorded } from "../early-use.js";
import { methodOf, nameOf, receiverOf } from "../steps.js";
import { valuesOf } from "../usage.js";

// What Joi, Yup and TypeBox accept depends on how they are called, as well as on the schema.

type Check = EventOf<"validate">;

const LETS_KEYS_PASS = new Set(["allowUnknown", "stripUnknown"]);
const KEEPS_SCHEMA = /^(?:abortEarly|abortPipeEarly|convert|strict|context|errors|lang|messages?|disableStackTrace)$/;

/** How a check applies its schema: as it is written, with its objects open, or in a way that is not read. */
export function mannerOf({ at, library, options }: Check): "as-written" | "open" | "unread" {
  // It drops keys and converts values first, and so makes 1 of "1.5".
  if (library === "TypeBox" && isCall(at.node) && lastName(at.node.callee) === "Parse") return "unread";
  if (isPrimitive(options)) return "as-written";
  if (!is(options, "object") || options.spreads.length > 0) return "unread";
  const changes = [...options.props].filter(
    ([key, value]) => !KEEPS_SCHEMA.test(key) && !(LETS_KEYS_PASS.has(key) && value === false),
  );
  if (changes.length === 0) return "as-written";
  return changes.every(([key, value]) => LETS_KEYS_PASS.has(key) && value === true) ? "open" : "unread";
}

function isCalled(method: string, schema: Check["validator"]): boolean {
  return is(schema, "opaque") && (methodOf(schema) === method || isCalled(method, receiverOf(schema)));
}

/** Joi turns text into a number or a boolean, and Yup those into text as well. */
function converts({ library, options, validator }: Check, schema: SchemaObject): boolean {
  if (isCalled("strict", validator)) return false;
  if (library === "Yup") return ownValue(options, "strict") !== true;
  const hasConvertible = /"type":"(?:number|integer|boolean)"/.test(JSON.stringify(schema));
  return library === "Joi" && hasConvertible && ownValue(options, "convert") !== false;
}

/** Whether it takes `undefined` for an object, and may be given that. Yup puts `{}` in its place, unless it is strict. */
function takesNothing(check: Check, schema: SchemaObject): boolean {
  const isOptional = check.library === "Joi" || (check.library === "Yup" && !converts(check, schema));
  return (
    isOptional && !isCalled("required", check.validator) && optionsOf(check.given).every((one) => is(one, "input"))
  );
}

const eventsAfter = (check: Check, { events }: Trace): Event[] =>
  events.slice(events.indexOf(check) + 1).filter((event) => !isRecorded(event, check));

/** The arguments that the handler goes on with as they were sent, and not as the check gave them back. */
export function sentUsedAfter(check: Check, trace: Trace): Input[] {
  // The SDK's store of tasks is given the whole request, and only keeps it. A list of the keys has no values.
  const usesNoValue = ({ method, callee }: EventOf<"call">): boolean =>
    method === "createTask" || nameOf(callee) === "Object.keys";
  const uses = eventsAfter(check, trace).filter(
    (event) => event.kind === "read" || (event.kind === "call" && !usesNoValue(event)),
  );
  return [...uses.flatMap(valuesOf), trace.result]
    .flatMap((value) => inputsIn(value, () => false))
    .filter(({ validated }) => !validated);
}

/** The same, less those that it has from the copy that the check was given, or quotes in a `catch`. */
export function sentUsedBesideCopy(check: Check, trace: Trace): Input[] {
  // A read of the copy is a read of the arguments, so the call is followed again with the copy emptied.
  const run = trace.again((hooks, m) => ({
    ...hooks,
    trial: "sampling",
    call(call) {
      const answer = hooks.call?.(call);
      const made = call.at.node === check.at.node ? m.request?.events.at(-1) : undefined;
      for (const copy of made?.kind === "validate" ? optionsOf(made.given) : [])
        if (is(copy, "object")) Object.assign(copy, { spreads: [], props: new Map() });
      return answer;
    },
  }));
  const made = eventsOf(run.events, "validate").findLast((one) => isSamePlace(one, check));
  const events = run.events.filter((event) => !isInside(event, "CatchClause") || event === made);
  return made ? sentUsedAfter(made, { ...run, events }) : [];
}

/** What gets past a check, though its schema says otherwise. */
export function gapsOf(check: Check, schema: SchemaObject, trace: Trace): Weakness[] {
  const { at, library } = check;
  if (converts(check, schema) && sentUsedAfter(check, trace).length > 0) {
    const message = `${library} converts a value of another type before it checks it, and the handler goes on with the value that was sent.`;
    return [{ at, field: "", message, isSure: true }];
  }
  // A handler that reads a field of nothing throws.
  if (
    !schema.required?.length ||
    !takesNothing(check, schema) ||
    eventsAfter(check, trace).some(({ kind }) => kind === "read")
  )
    return [];
  const message = `A call with no \`arguments\` passes, as ${library} takes that for an object that is not \`.required()\`.`;
  return [{ at, field: "", message, isSure: false }];
}
