import { eventsOf } from "../../interpret/events.js";
import type { Trace } from "../../interpret/trace.js";
import { Attached } from "../../model/attached.js";
import { commandSinks } from "./commands.js";
import { fileSinks } from "./files.js";
import { programSinks } from "./programs.js";
import { querySinks } from "./queries.js";
import { requestSinks } from "./requests.js";
import type { Call, Sink } from "./sink.js";

export type { Sink };

const FINDERS = [fileSinks, commandSinks, programSinks, querySinks, requestSinks];

export const sinksAt = (call: Call): Sink[] =>
  FINDERS.flatMap((find) => find(call)).filter(({ holes }) => holes.length > 0);

const known = new Attached<Trace, Sink[]>();

export function sinksOf(trace: Trace): Sink[] {
  let sinks = known.get(trace);
  if (!sinks) {
    sinks = eventsOf(trace.events, "call").flatMap(sinksAt);
    known.set(trace, sinks);
  }
  return sinks;
}
