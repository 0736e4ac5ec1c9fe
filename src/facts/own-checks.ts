import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { inputsIn } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { is, isPrimitive, isTainted, optionsOf, type Input, type Value } from "../interpret/values.js";
import type { ArgumentPath } from "../schema/types.js";
import { nameOf } from "./steps.js";
import { isFoundIn } from "./text-flow.js";
import { inputsOf, isPlumbing } from "./usage.js";
import { pathKey } from "../schema/paths.js";

const SOUNDS_LIKE_A_CHECK =
  /valid|saniti[sz]|safe(?!Parse)|allow|assert|verif|inside|within|^check|^is(?:NaN|Finite|Integer)$/i;

const CATALOGUE = /\b(?:sqlite_(?:master|schema)|information_schema|pg_(?:catalog|class|tables)|sys\.tables)\b/i;

const origins = new WeakMap<object, Set<string>>();

/** Whether a value is an argument, or was made from it. A validator's result counts as the argument that it was. */
export function comesFrom(value: Value, { path }: Pick<Input, "path">): boolean {
  if (isPrimitive(value)) return false;
  let paths = origins.get(value);
  if (!paths) origins.set(value, (paths = new Set(inputsIn(value).map((input) => pathKey(input.path)))));
  return paths.size > 0 && paths.has(pathKey(path));
}

/** Whether an argument is handed to other code, whole or as a part of something. */
export const isPassedOn = (events: Event[], path: ArgumentPath): boolean =>
  eventsOf(events, "call").some(
    (call) => !call.logging && !isPlumbing(call) && call.args.some((arg) => comesFrom(arg, { path })),
  );

/** The argument that `typeof` was asked about. */
export const typeOfOperands = (value: Value): Input[] =>
  optionsOf(value).flatMap((one) =>
    is(one, "opaque") && one.origin.op === "operator" && one.origin.operator === "typeof"
      ? inputsOf(one.origin.operands[0])
      : [],
  );

function isCheckingCall(
  call: EventOf<"call">,
  isAbout: (value: Value) => boolean,
  samples: readonly string[],
): boolean {
  const { callee, method = "", receiver, args } = call;
  const [first] = args;
  const tellsApart = (pattern: Value): boolean =>
    (is(pattern, "regexp") && /^\^.*\$$/.test(pattern.source)) || samples.some((sample) => isFoundIn(pattern, sample));
  // The database is asked whether it has a table of that name.
  if (typeof first === "string" && CATALOGUE.test(first)) return args.some(isAbout);
  if (/^(?:test|exec)$/.test(method) && !/^(?:child_process|shelljs)/.test(nameOf(callee)))
    return (method === "test" || is(receiver, "regexp")) && isAbout(first) && tellsApart(receiver);
  if (/^(?:includes|indexOf|has|match|search|startsWith)$/.test(method)) {
    if (!isAbout(receiver)) return isAbout(first);
    return tellsApart(first) || (method === "startsWith" && typeof first === "string" && /^\/./.test(first));
  }
  return (SOUNDS_LIKE_A_CHECK.test(method) || /^path\b.*\.relative$/.test(nameOf(callee))) && args.some(isAbout);
}

/**
 * Whether the handler examines an argument before `use`, in a way that could stop one of the samples.
 * What it does with the answer is taken on trust: a missed finding costs less than a false one.
 */
export function isExamined({ events }: Trace, use: Event, input: Input, samples: readonly string[]): boolean {
  const isAbout = (value: Value): boolean => comesFrom(value, input);
  return events.slice(0, events.indexOf(use)).some((event) => {
    if (event.logging) return false;
    if (event.kind === "call") return isCheckingCall(event, isAbout, samples);
    if (event.kind === "validate") return event.input.path.length > 0 && isAbout(event.input);
    if (event.kind === "lookup") return isAbout(event.key);
    if (event.kind !== "compare") return false;
    const { subject, other } = event;
    if (typeOfOperands(subject).length > 0) return other === "number" && isAbout(subject);
    // A name that is looked for among those that exist, or a path that must equal its own base name.
    if (is(other, "opaque") || isTainted(other)) return isAbout(subject);
    return typeof other === "string" && /^\w|^\.\.$/.test(other) && inputsOf(subject).some(isAbout);
  });
}
