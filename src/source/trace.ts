import type { Event } from "./events.js";
import type { Hooks, Machine, Request } from "./interpreter/machine.js";
import type { At } from "./parse.js";
import { recogniseValidator } from "./validators.js";
import { newInput, settled, unknown, type Input, type Value } from "./values.js";

/** The steps that following one call of one tool may take. */
export const TRACE_STEPS = 1_000_000;

export interface Trace {
  /** The arguments that the handler was given. */
  input: Input;
  /** What it did with them, in order. */
  events: Event[];
  result: Value;
  /** Where a limit stopped the trace, so that there may be more than `events` says. */
  cutShort?: At;
}

export interface TraceOptions {
  at: At;
  /** The tool's name, unless it could be any. */
  name?: string;
  hooks?: Hooks;
  steps?: number;
}

/** Follows the handling of one request, and leaves the program's state as it was. */
export function trace(m: Machine, { at, name, hooks = {}, steps }: TraceOptions, run: (input: Input) => Value): Trace {
  const input = newInput();
  const request: Request = {
    start: ++m.clock,
    events: [],
    undo: [],
    name,
    hooks: { ...hooks, call: (call) => hooks.call?.(call) ?? recogniseValidator(m, call) },
  };
  const outcome = m.apart(request, () => m.within(steps ?? TRACE_STEPS, () => run(input)));
  for (const undo of request.undo.reverse()) undo();
  return {
    input,
    events: request.events,
    result: outcome ? settled(outcome.value) : unknown(at, "it takes too many steps to work out"),
    cutShort: outcome ? request.cutShort : at,
  };
}
