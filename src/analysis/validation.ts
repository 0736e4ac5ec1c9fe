import type { Node } from "@babel/types";
import type { Tool, Validation } from "../model/site.js";
import { ancestorsOf, contains, exitOf, isCall, isWithin, lastName } from "../source/ast.js";
import { eventsOf, stackOf, type Event, type EventOf } from "../source/events.js";
import { textOf, type At } from "../source/parse.js";
import { heldIn, rootOf, sourcesOf } from "../source/provenance.js";
import type { Trace } from "../source/trace.js";
import { is, optionsOf, type Input, type Value } from "../source/values.js";
import { walk } from "../source/walk.js";
import { isUsedBefore } from "./early-use.js";
import { stampOf } from "./guard-state.js";
import { valuesOf } from "./usage.js";

type Check = EventOf<"validate" | "guard">;

/** Whether a failed check changes what happens next, which a warning does not. */
function isHeeded(verdict: Value, later: Event[]): boolean {
  return eventsOf(later, "test").some(({ at, value }) => {
    if (!sourcesOf(value).includes(verdict)) return false;
    if (at.node.type !== "IfStatement" || at.node.alternate || exitOf(at.node.consequent)) return true;
    const branch = { file: at.file, node: at.node.consequent };
    return later.some((event) => !event.logging && event.kind !== "test" && isWithin(event.at, branch));
  });
}

const touches = (event: Event, root: Input): boolean =>
  valuesOf(event).some((value) => heldIn(value).some((part) => is(part, "input") && rootOf(part) === root));

function isResultUsed(check: EventOf<"validate">, later: Event[]): boolean {
  const { result, input } = check;
  if (result === input || !is(result, "input")) return true;
  const uses = later.filter((event) => !event.logging);
  return uses.some((event) => touches(event, result)) || !uses.some((event) => touches(event, input));
}

function canLeave(node: Node): boolean {
  let leaves = false;
  walk(node, (inner) => void (leaves ||= exitOf(inner) !== undefined));
  return leaves;
}

/** Whether the result goes into a variable that holds the arguments until then, as in `args = Schema.parse(args)`. */
function replacesArguments(at: At): boolean {
  const ancestors = ancestorsOf(at);
  const assignment = ancestors.findLast((node) => node.type !== "AwaitExpression");
  const argument = isCall(at.node) ? at.node.arguments[0] : undefined;
  if (assignment?.type !== "AssignmentExpression" || !argument) return false;
  const code = (node: Node): string => textOf({ file: at.file, node });
  const [target, given] = [code(assignment.left), code(argument)];
  const declarators = ancestors
    .flatMap((node) => (node.type === "BlockStatement" ? node.body : []))
    .flatMap((node) => (node.type === "VariableDeclaration" ? node.declarations : []));
  return (
    target === given || declarators.some(({ id, init }) => lastName(id) === target && init && code(init) === given)
  );
}

/** Whether a failure is caught and the handler goes on with the arguments as they came. */
function isSwallowed(check: Check, later: Event[]): boolean {
  const attempt = stackOf(check)
    .flatMap(({ at }) =>
      ancestorsOf(at).flatMap((node) =>
        node.type === "TryStatement" && node.handler && contains(node.block, at.node) ? [{ file: at.file, node }] : [],
      ),
    )
    .at(-1);
  if (!attempt || canLeave(attempt.node.handler as Node)) return false;
  if (replacesArguments(check.at)) return true;
  const isAfter = (event: Event): boolean => !stackOf(event).some(({ at }) => isWithin(at, attempt));
  return later.some((event) => !event.logging && touches(event, check.input) && isAfter(event));
}

/** Whether the arguments as they came stand in for the result, as in `result.success ? result.data : args`. */
function fallsBack({ input, result }: EventOf<"validate">, later: Event[]): boolean {
  const isEither = (value: Value): boolean => [input, result].every((one) => optionsOf(value).includes(one));
  return result !== input && later.some((event) => !event.logging && valuesOf(event).some(isEither));
}

function isNeverAwaited({ at, library }: EventOf<"validate">): boolean {
  const method = isCall(at.node) ? (lastName(at.node.callee) ?? "") : "";
  const isAsync = method.endsWith("Async") || (library === "Yup" && method === "validate");
  return isAsync && ancestorsOf(at).at(-1)?.type === "ExpressionStatement";
}

/** Whether the handler built a request, and another module checks it with a schema of its own, as an API client does. */
function isOfRequest({ given, validator, at }: EventOf<"validate">, earlier: Event[]): boolean {
  const isBuiltElsewhere = (one: Value): boolean =>
    is(one, "object") && one.spreads.length === 0 && one.at.file !== at.file;
  if (!optionsOf(given).some(isBuiltElsewhere) || optionsOf(given).some((one) => is(one, "input"))) return false;
  return !eventsOf(earlier, "enter").some(({ args }) => args.includes(validator));
}

function holds(check: Check, events: Event[]): boolean {
  const index = events.indexOf(check);
  const later = events.slice(index + 1);
  if (isUsedBefore(check, events.slice(0, index))) return false;
  if (check.kind === "validate" && (isSwallowed(check, later) || fallsBack(check, later) || isNeverAwaited(check)))
    return false;
  if (check.kind === "validate" && isOfRequest(check, events.slice(0, index))) return false;
  if (check.verdict !== undefined) return isHeeded(check.verdict, later);
  return check.kind === "validate" && isResultUsed(check, later);
}

/** What checks the whole of the arguments before the handler uses them. */
export function validationOf({ events }: Trace): Validation {
  for (const event of events) {
    if ((event.kind !== "validate" && event.kind !== "guard") || event.input.path.length > 0) continue;
    if (!holds(event, events)) continue;
    if (event.kind === "validate")
      return { by: "library", at: event.at, library: event.library, validator: event.validator };
    const stamp = typeof event.key === "string" ? stampOf(event.guard.at, event.key) : undefined;
    if (stamp) return { by: "guard", ...stamp };
  }
  return { by: "nothing" };
}

/** The keys that a handler sets itself in what it gives its validator. */
export function suppliedKeysOf({ trace, validation }: Tool): string[] {
  const events = trace?.events ?? [];
  const checks = eventsOf(events, "validate").filter(
    ({ validator }) => validation.by === "library" && validator === validation.validator,
  );
  return checks.flatMap((check) => [
    ...optionsOf(check.given).flatMap((given) => (is(given, "object") ? [...given.props.keys()] : [])),
    ...eventsOf(events.slice(0, events.indexOf(check)), "write").flatMap(({ target, key }) =>
      optionsOf(target).includes(check.input) && typeof key === "string" ? [key] : [],
    ),
  ]);
}
