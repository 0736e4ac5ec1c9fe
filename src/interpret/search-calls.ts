import { is, isVague, settled, TOO_LONG, unknown } from "./values.js";
import type { FunctionValue, ObjectValue, Value } from "./values.js";
import { enter } from "./calls.js";
import type { At } from "../syntax/parse.js";
import type { Machine } from "./machine.js";
import type { Invocation } from "./frames.js";

// The search for tools runs a program's start-up, most of which has nothing to do with them. These limits keep it
// out of that code.

/** A call that takes no more steps than this is always worth making. */
export const CHEAP_STEPS = 300;
/** What a function may cost in all before it has shown that it concerns tools. */
const FRUITLESS_STEPS = 2000;

const MOST_WAITS = 3;
const WIDEST_ROW = 12;

const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters", "properties", "schema"];

export const hasSchemaKey = ({ props }: ObjectValue): boolean => SCHEMA_KEYS.some((key) => props.has(key));

/** A call that is running, with `Machine.steps` at its start. */
export interface OpenCall {
  callee: FunctionValue;
  steps: number;
  isAbandoned?: boolean;
}

/** As a registry's row does: `{ tool: { name, inputSchema }, handler }`. */
const holdsDefinition = ({ props }: ObjectValue): boolean =>
  props.size <= WIDEST_ROW && [...props.values()].some((one) => is(one, "object") && hasSchemaKey(one));

/** Whether a value could be a tool, a schema, or something that collects them. */
function mayConcernTools(value: Value): boolean {
  if (is(value, "choice")) return value.options.some(mayConcernTools);
  if (is(value, "promise")) return mayConcernTools(value.value);
  if (is(value, "object"))
    return (
      hasSchemaKey(value) || ["name", "tools", "enum"].some((key) => value.props.has(key)) || holdsDefinition(value)
    );
  // As from `z.object(…)` or `toJsonSchema(schema)`.
  if (is(value, "opaque")) return value.origin.op === "call" && /^zod\b|toJsonSchema\(\)$/i.test(value.name ?? "");
  return is(value, "array") ? value.items.slice(0, 3).some(mayConcernTools) : is(value, "map");
}

/** Whether a function holds a watched node that has not been reached. One that has often run without is not waited for. */
const awaitsCapture = (m: Machine, { at }: FunctionValue): boolean =>
  (m.costs.get(at.node)?.entries ?? 0) <= MOST_WAITS &&
  !!m.watchedIn.get(at.node)?.some((node) => !m.captures.has(node));

/** Gives up the innermost call that has run for long with no sign of a tool, or else the one that a loop repeats. */
function abandonStalledCall(m: Machine): void {
  const { patience } = m.budget;
  if (m.steps - m.fruitfulAt < patience) return;
  m.fruitfulAt = m.steps;
  const long = m.openCalls.findLastIndex(({ steps }) => m.steps - steps > patience / 2);
  const stalled = m.openCalls.slice(Math.max(long, 0)).find(({ callee }) => !awaitsCapture(m, callee));
  if (!stalled) return;
  stalled.isAbandoned = true;
  throw new Stall();
}

class Stall {}

/** Enters a function or a constructor, unless it has stalled the search. */
export function enterWithPatience(m: Machine, callee: FunctionValue, self: Value, args: Value[], at: At): Value {
  if (m.request) return enter(m, callee, self, args, at);
  if (m.budget.abandoned.has(callee.at.node)) return unknown(at, TOO_LONG);
  if (args.some((arg) => is(arg, "object") && hasSchemaKey(arg))) m.noteWorkOnTool();
  abandonStalledCall(m);
  const call: OpenCall = { callee, steps: m.steps };
  const { frame, since, branchSince, logging, openCalls } = m;
  openCalls.push(call);
  try {
    return enter(m, callee, self, args, at);
  } catch (error) {
    if (!call.isAbandoned) throw error;
    Object.assign(m, { frame, since, branchSince, logging });
    m.budget.abandon(callee.at);
    return unknown(at, TOO_LONG);
  } finally {
    openCalls.pop();
  }
}

/** Calls a function while tools are looked for. A costly one that has never had to do with any is not followed again. */
export function callInSearch(m: Machine, callee: FunctionValue, { receiver, args, at }: Invocation): Value {
  let cost = m.costs.get(callee.at.node);
  if (!cost) m.costs.set(callee.at.node, (cost = { entries: 0, calls: 0, steps: 0, isFruitful: false }));
  cost.entries++;
  if (cost.isFruitful || args.some(mayConcernTools)) return enterWithPatience(m, callee, receiver, args, at);
  if (cost.steps > FRUITLESS_STEPS && cost.steps > cost.calls * CHEAP_STEPS) return unknown(at, TOO_LONG);

  const { steps, finds } = m;
  try {
    const value = enterWithPatience(m, callee, receiver, args, at);
    const result = settled(value);
    const isKnown = (result !== undefined && !isVague(result) && !args.some(isVague)) || mayConcernTools(result);
    cost.isFruitful = m.finds > finds || isKnown;
    return value;
  } finally {
    cost.calls++;
    cost.steps += m.steps - steps;
  }
}
