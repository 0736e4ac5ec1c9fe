import type { Node } from "@babel/types";
import { methodOf, receiverOf } from "../../facts/steps.js";
import { isWork } from "../../facts/usage.js";
import { memberOf } from "../../facts/zod/calls.js";
import { ancestorsOf, exitOf } from "../../syntax/ast.js";
import { eventsOf, stackOf, type Event, type EventOf } from "../../interpret/events.js";
import { hasHoles } from "../../interpret/holes.js";
import { isToolName } from "../../interpret/operators.js";
import type { At } from "../../syntax/parse.js";
import { heldIn, inputsIn, sourcesOf } from "../../interpret/provenance.js";
import { is, isTainted, operandsOf, optionsOf, ownValue, present, type Value } from "../../interpret/values.js";
import type { CallTrace } from "./calls.js";

/** One point at which the dispatcher picks a branch by the tool's name. */
export interface Route {
  event: EventOf<"compare" | "lookup">;
  /** The name as it is by then, perhaps rewritten. */
  subject: Value;
  names: string[];
}

export interface Routing {
  routes: Route[];
  /** For each key of a table that the name is looked up in, the texts under it. One may be a tool's name. */
  aliases: Map<string, { targets: string[]; at: At }>;
}

function entriesOfTable(table: Value): [Value, Value][] {
  if (is(table, "object")) return [...table.props].map(([key, value]) => [key, present(value)]);
  return is(table, "map") ? [...table.entries].map(([key, value]) => [key, present(value)]) : [];
}

const holdsHandler = (value: Value): boolean =>
  heldIn(value).some((part) => is(part, "function") || is(part, "native"));

/** A comparison whose only outcome is to throw is an access check. */
function isAccessCheck(event: Event): boolean {
  return stackOf(event).some(({ at }) => {
    const branch = ancestorsOf(at).findLast((node) => node.type.endsWith("Statement"));
    return branch?.type === "IfStatement" && exitOf(branch.consequent) === "throw" && !isNegative(event.at.node);
  });
}

const isNegative = (node: Node): boolean => node.type === "BinaryExpression" && node.operator.startsWith("!");
const isTypeOf = (value: Value): boolean => is(value, "opaque") && value.origin.op === "operator";

/** How names are routed, from the trace of a call that names no known tool. */
export function routingOf({ events }: CallTrace): Routing {
  const routing: Routing = { routes: [], aliases: new Map() };
  const verdicts = new Map<Node, boolean>();
  for (const event of events) {
    if (event.kind === "compare" && isToolName(event.subject) && !optionsOf(event.subject).some(isTypeOf)) {
      const { node } = event.at;
      if (!verdicts.has(node)) verdicts.set(node, node.type !== "SwitchStatement" && isAccessCheck(event));
      const names = typeof event.other === "string" ? [event.other] : [];
      if (!verdicts.get(node) && event.other !== undefined && event.other !== null && event.other !== "") {
        routing.routes.push({ event, subject: event.subject, names });
      }
    } else if (event.kind === "lookup" && isToolName(event.key)) {
      const entries = entriesOfTable(event.table).filter(
        (entry): entry is [string, Value] => typeof entry[0] === "string",
      );
      const names = entries.filter(([, value]) => holdsHandler(value)).map(([name]) => name);
      if (names.length > 0) routing.routes.push({ event, subject: event.key, names });
      for (const [name, value] of entries) {
        const targets = (is(value, "object") ? [...value.props.values()] : [value]).filter(
          (one) => typeof one === "string",
        );
        if (targets.length > 0 && !hasHoles(name)) routing.aliases.set(name, { targets, at: event.at });
      }
    }
  }
  return routing;
}

/** Whether the name has only been through tables, whose every outcome is known. */
export const isOnlyAliased = (subject: Value): boolean =>
  sourcesOf(subject).every(
    (step) => !is(step, "opaque") || !step.tainted || step.origin.op === "tool-name" || step.origin.op === "member",
  );

/** Whether a value is made from a field of what a table has under the name, such as its HTTP method, and not from the name. */
export function isFieldOfEntry(subject: Value): boolean {
  const isField = (step: Value): boolean => {
    const [entry, field] = memberOf(step);
    return typeof field === "string" && !(field in String.prototype) && isToolName(memberOf(entry)[1]);
  };
  const sources = sourcesOf(subject, (step) => !isField(step));
  return !sources.some((step) => is(step, "opaque") && step.origin.op === "tool-name");
}

/** Whether a value is the first of some parts, as the `group` of `group_action` is, or one letter of the name. */
export function isPiece(subject: Value): boolean {
  const [whole, key] = memberOf(subject);
  return String(key) === "0" || (key !== undefined && typeof key !== "string" && !isSplit(whole));
}

const isSplit = (value: Value): boolean => is(value, "opaque") && /^(?:split|match|exec)$/.test(methodOf(value) ?? "");

/** Whether another spelling may become this name. A replacement gives only names that hold what it puts in. */
export function mayRewriteTo(subject: Value, name: string): boolean {
  return optionsOf(subject).some((one) => {
    if (!is(one, "opaque") || one.origin.op === "tool-name") return false;
    const [receiver, method] = [receiverOf(one), methodOf(one)];
    const [, , replacement] = operandsOf(one.origin);
    if ((method !== "replace" && method !== "replaceAll") || typeof replacement !== "string") return true;
    return (
      replacement.includes("$") || hasHoles(replacement) || name.includes(replacement) || mayRewriteTo(receiver, name)
    );
  });
}

/** Whether what is looked up in a table is run or handed on. A tool that describes others only reads it. */
function runsEntryOf({ events }: CallTrace, table: Value): boolean {
  const isEntry = (value: Value): boolean => isTainted(value) && memberOf(value)[0] === table;
  const entries = entriesOfTable(table).map(([, entry]) => entry);
  const mayRun = (value: Value): boolean => {
    const [owner, key] = memberOf(value);
    return isEntry(value) || (isEntry(owner) && entries.some((entry) => holdsHandler(ownValue(entry, String(key)))));
  };
  const isOfData = (method = ""): boolean => method in String.prototype || method in Array.prototype;
  return eventsOf(events, "call").some(
    ({ callee, method, args }) =>
      (!isOfData(method) && sourcesOf(callee).some(isEntry)) ||
      (method !== "stringify" && args.flatMap(heldIn).some(mayRun)),
  );
}

/** Whether a value comes out of the table in which the tool's name was looked up for `subject`. */
function sharesTable(subject: Value, value: Value): boolean {
  const tables = sourcesOf(subject).flatMap((step) =>
    isToolName(memberOf(step)[1]) ? optionsOf(memberOf(step)[0]) : [],
  );
  return sourcesOf(value).some((step) =>
    optionsOf(memberOf(step)[0]).some((one) => !isTainted(one) && tables.includes(one)),
  );
}

/** Where a tool's handler goes back to the routing with a name that the caller chose, as a batch tool does. */
export function redispatchIn(call: CallTrace, routes: ReadonlyMap<Node, Route>): Event | undefined {
  const nameOf = (event: Event): Value =>
    event.kind === "compare"
      ? event.subject
      : event.kind === "lookup" || event.kind === "guard"
        ? event.key
        : undefined;
  const isAgain = (event: Event): boolean => {
    const route = routes.get(event.at.node);
    if ((event.kind !== "guard" && !route) || inputsIn(nameOf(event)).length === 0) return false;
    // What one tool has fixed in its entry, such as the number of an API, another may take as an argument.
    if (route && isFieldOfEntry(route.subject) && !sharesTable(route.subject, nameOf(event))) return false;
    return event.kind !== "lookup" || !!call.cutShort || runsEntryOf(call, event.table);
  };
  const again = call.events.find(isAgain);
  return again?.kind === "guard" ? undefined : again;
}

/** Where an event happens, with the calls that led there. */
export const stackKeyOf = (event: Event): string =>
  stackOf(event)
    .map(({ at }) => `${at.file.path}:${at.node.start}`)
    .join();

/** Tells apart the code that calls run: two names with one signature are the same tool. */
export function signatureOf({ events }: CallTrace): string {
  const work = events.filter((event) => event.kind !== "guard" && isWork(event));
  return work.slice(0, 50).map(stackKeyOf).join(";");
}
