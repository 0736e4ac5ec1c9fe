import type { LibraryValidation, Tool, Validation } from "../model/site.js";
import { eventsOf, isSamePlace, type Check, type Event, type EventOf } from "../source/events.js";
import { heldIn, rootOf } from "../source/provenance.js";
import type { Trace } from "../source/trace.js";
import { choice, is, optionsOf, type Input, type Value } from "../source/values.js";
import { isUsedBefore } from "./early-use.js";
import { failureStopsCall } from "./failure.js";
import { stampOf } from "./guard-state.js";
import { valuesOf } from "./usage.js";

/** Each check costs a run of the handler, and few handlers have more than two. */
const MOST_CHECKS = 6;

const touches = (event: Event, root: Input): boolean =>
  valuesOf(event).some((value) => heldIn(value).some((part) => is(part, "input") && rootOf(part) === root));

function isResultUsed(check: EventOf<"validate">, later: Event[]): boolean {
  const { result, input } = check;
  if (result === input || !is(result, "input")) return true;
  const uses = later.filter((event) => !event.logging);
  return uses.some((event) => touches(event, result)) || !uses.some((event) => touches(event, input));
}

/** Whether the handler built a request, and another module checks it with a schema of its own, as an API client does. */
function isOfRequest({ given, validator, at }: EventOf<"validate">, earlier: Event[]): boolean {
  const isBuiltElsewhere = (one: Value): boolean =>
    is(one, "object") && one.spreads.length === 0 && one.at.file !== at.file;
  if (!optionsOf(given).some(isBuiltElsewhere) || optionsOf(given).some((one) => is(one, "input"))) return false;
  return !eventsOf(earlier, "enter").some(({ args }) => args.includes(validator));
}

/** Whether a check is of the tool's own arguments, comes before their use, and has its result used. */
function isInPlace(check: Check, events: Event[]): boolean {
  const index = events.indexOf(check);
  const earlier = events.slice(0, index);
  if (isUsedBefore(check, earlier)) return false;
  if (check.kind === "guard") return true;
  return !isOfRequest(check, earlier) && (check.verdict !== undefined || isResultUsed(check, events.slice(index + 1)));
}

/** Checks of which any one may be the one that runs. */
function byLibrary(checks: EventOf<"validate">[]): LibraryValidation {
  const [{ at, library }] = checks as [EventOf<"validate">];
  return { by: "library", at, library, validator: choice(checks.map(({ validator }) => validator)), checks };
}

function byGuard({ guard, key }: EventOf<"guard">): Validation | undefined {
  const stamp = typeof key === "string" ? stampOf(guard.at, key) : undefined;
  return stamp && { by: "guard", ...stamp };
}

/** What checks the whole of the arguments on every path before the handler uses them, and stops a call that fails. */
export function validationOf(trace: Trace): Validation {
  const { events } = trace;
  const checks = events.filter((event) => event.kind === "validate" || event.kind === "guard");
  const ofArguments = checks.filter(({ input }) => input.path.length === 0);
  const candidates = ofArguments.slice(0, MOST_CHECKS).filter((check) => isInPlace(check, events));
  const passed: LibraryValidation[] = [];
  for (const check of candidates) {
    if (check.kind === "guard") {
      const guarded = passed.length === 0 && byGuard(check);
      if (guarded && failureStopsCall(trace, [check])) return guarded;
      continue;
    }
    const here = eventsOf(ofArguments, "validate").filter((other) => isSamePlace(other, check));
    if (here[0] === check && failureStopsCall(trace, here)) passed.push(byLibrary(here));
  }
  const [first, ...later] = passed;
  if (first) return { ...first, later };
  // Each branch may have a check of its own.
  const branches = eventsOf(candidates, "validate");
  return branches.length > 1 && failureStopsCall(trace, branches) ? byLibrary(branches) : { by: "nothing" };
}

/** The keys that a handler sets itself in what it gives its validator. */
export function suppliedKeysOf({ trace, validation }: Tool): string[] {
  const events = trace?.events ?? [];
  const checks = (validation.by === "library" && validation.checks) || [];
  return checks.flatMap((check) => [
    ...optionsOf(check.given).flatMap((given) => (is(given, "object") ? [...given.props.keys()] : [])),
    ...eventsOf(events.slice(0, events.indexOf(check)), "write").flatMap(({ target, key }) =>
      optionsOf(target).includes(check.input) && typeof key === "string" ? [key] : [],
    ),
  ]);
}
