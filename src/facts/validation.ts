import type { RejectedCheck } from "../model/site.js";
import { eventsOf, isSamePlace, type Check, type Event, type EventOf } from "../interpret/events.js";
import { excerpt } from "../syntax/parse.js";
import { heldIn, moduleOf, rootOf } from "../interpret/provenance.js";
import type { Trace } from "../interpret/trace.js";
import { validationLibraryOf } from "../interpret/validators.js";
import { choice, is, optionsOf, type Input, type Value } from "../interpret/values.js";
import { useBefore } from "./early-use.js";
import { lapseOf } from "./failure.js";
import { stampOf } from "./guard-state.js";
import { usesArguments } from "./lost-arguments.js";
import type { TracedLibraryValidation, TracedTool, TracedValidation } from "./traced.js";
import { isWork, readsOf, valuesOf } from "./usage.js";

/** Each check costs a run of the handler, and few handlers have more than two. */
const MOST_CHECKS = 12;
const NAMES_CHECK = /validate(?:\w*(?:args|arguments|input|params|schema))?$/i;
/** Validation libraries whose schemas are not read. */
const CHECKING_PACKAGE =
  /^(?:effect|io-ts|runtypes|typia|ow|tv4|decoders|class-transformer|@vinejs)(?:\/|$)|valid|schema/;

export const RESULT_IGNORED = "the handler uses the arguments as they came, and not its result";
export const OF_COPY = "it is given a copy of the arguments, and its schema is not the tool's own";
export const WAY_NOT_FOLLOWED = "the way from it to the handler was not followed";
export const OUT_OF_SIGHT = "what it does is out of sight";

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

/** Whether each argument that the handler reads is a field of what a validator is given, at most with a default. */
function holdsAllThatIsRead({ given, input }: EventOf<"validate">, trace: Trace): boolean {
  const fields = is(given, "object") ? [...given.props.values()].flatMap(optionsOf) : [];
  return readsOf(trace).every(({ input: read }) => read.parent !== input || fields.includes(read));
}

const checkerOf = (check: Check): Value => (check.kind === "guard" ? check.key : check.validator);

/** Why a check protects nothing whatever it answers, if that is so. `placed` holds the earlier ones that may. */
function misplacementOf(check: Check, trace: Trace, placed: Check[]): string | undefined {
  const { events } = trace;
  const index = events.indexOf(check);
  const earlier = events.slice(0, index);
  // Where each branch makes the same check, the failing run judges what follows the first.
  const first = placed.find((other) => other.input === check.input && checkerOf(other) === checkerOf(check)) ?? check;
  const use = useBefore(check, events.slice(0, events.indexOf(first)));
  if (use) return `\`${excerpt(use.at)}\` uses the arguments before it`;
  if (check.kind === "guard") return undefined;
  if (isOfRequest(check, earlier))
    return holdsAllThatIsRead(check, trace) && !lapseOf(trace, [check])
      ? OF_COPY
      : "it checks a request that the handler built";
  const isIgnored = check.verdict === undefined && !isResultUsed(check, events.slice(index + 1));
  return isIgnored ? (lapseOf(trace, [check]) ?? RESULT_IGNORED) : undefined;
}

/** Checks of which any one may be the one that runs. */
function byLibrary(checks: EventOf<"validate">[]): TracedLibraryValidation {
  const [{ at, library }] = checks as [EventOf<"validate">];
  return { by: "library", at, library, validator: choice(checks.map(({ validator }) => validator)), checks };
}

function byGuard({ guard, key }: EventOf<"guard">): TracedValidation | undefined {
  const stamp = typeof key === "string" ? stampOf(guard.at, key) : undefined;
  return stamp && { by: "guard", ...stamp };
}

/** Those of some checks that every call must pass. Where each branch has its own, they count as one. */
function bindingChecks(trace: Trace, checks: EventOf<"validate">[]): TracedValidation {
  const all = byLibrary(checks);
  if (!is(all.validator, "choice")) return all;
  const [first, ...later] = checks.flatMap((check) => {
    const here = checks.filter((other) => isSamePlace(other, check));
    return here[0] === check && here.length < checks.length && !lapseOf(trace, here) ? [byLibrary(here)] : [];
  });
  return first ? { ...first, later } : all;
}

/** A call that is named like a check of the arguments and cannot be followed, where it comes ahead of their use. */
function unseenCheckIn(events: Event[]): RejectedCheck[] {
  const first = events.find(usesArguments);
  const isOfLibrary = !!validationLibraryOf(first?.callee) || CHECKING_PACKAGE.test(moduleOf(first?.callee) ?? "");
  if (!first || !(isOfLibrary || NAMES_CHECK.test(first.method ?? ""))) return [];
  const isWhole = (value: Value): boolean =>
    (is(value, "input") && value.path.length === 0) || (is(value, "object") && value.spreads.length > 0);
  const isUsedLater = events
    .slice(events.indexOf(first) + 1)
    .some((event) => event.at.node !== first.at.node && isWork(event));
  return (isOfLibrary || isUsedLater) && first.args.flatMap(isOfLibrary ? heldIn : optionsOf).some(isWhole)
    ? [{ at: first.at, reason: OUT_OF_SIGHT }]
    : [];
}

/** What checks the whole of the arguments on every path before the handler uses them, and stops a call that fails. */
export function validationOf(trace: Trace): TracedValidation {
  const { events } = trace;
  const rejected: RejectedCheck[] = [];
  const holds = ({ at }: Check, reason: string | undefined): boolean => {
    if (reason) rejected.push({ at, reason });
    return !reason;
  };
  const candidates = events
    .filter((event) => event.kind === "validate" || event.kind === "guard")
    .filter(({ input }) => input.path.length === 0)
    .slice(0, MOST_CHECKS)
    .reduce<Check[]>(
      (placed, check) => (holds(check, misplacementOf(check, trace, placed)) ? [...placed, check] : placed),
      [],
    );
  const [guards, validators] = [eventsOf(candidates, "guard"), [...eventsOf(candidates, "validate")]];
  const byGuards = (): TracedValidation | undefined => {
    const stamped = guards.filter(byGuard);
    return stamped[0] && holds(stamped[0], lapseOf(trace, stamped)) ? byGuard(stamped[0]) : undefined;
  };
  const byValidators = (): TracedValidation | undefined =>
    validators[0] && holds(validators[0], lapseOf(trace, validators)) ? bindingChecks(trace, validators) : undefined;
  const placeOf = (check: RejectedCheck): number => events.findIndex(({ at }) => at === check.at);
  const isGuardFirst = candidates[0]?.kind === "guard";
  return (
    (isGuardFirst ? (byGuards() ?? byValidators()) : (byValidators() ?? byGuards())) ?? {
      by: "nothing",
      rejected: [...unseenCheckIn(events), ...rejected.toSorted((a, b) => placeOf(a) - placeOf(b))],
    }
  );
}

/** The keys that a handler sets itself in what it gives its validator. */
export function suppliedKeysOf({ trace, validation }: TracedTool): string[] {
  const events = trace?.events ?? [];
  const checks = (validation.by === "library" && validation.checks) || [];
  return checks.flatMap((check) => [
    ...optionsOf(check.given).flatMap((given) => (is(given, "object") ? [...given.props.keys()] : [])),
    ...eventsOf(events.slice(0, events.indexOf(check)), "write").flatMap(({ target, key }) =>
      optionsOf(target).includes(check.input) && typeof key === "string" ? [key] : [],
    ),
  ]);
}
