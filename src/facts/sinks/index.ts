import { eventsOf } from "../../interpret/events.js";
import type { Trace } from "../../interpret/trace.js";
import { commandSinks } from "./commands.js";
import { fileSinks } from "./files.js";
import { programSinks } from "./programs.js";
import { querySinks } from "./queries.js";
import { requestSinks } from "./requests.js";
import type { Call, Sink } from "./sink.js";
import { perObject } from "../../workspace/cache.js";

export type { Sink };

const FINDERS = [fileSinks, commandSinks, programSinks, querySinks, requestSinks];

export const sinksAt = (call: Call): Sink[] =>
  FINDERS.flatMap((find) => find(call)).filter(({ insertions }) => insertions.length > 0);

export const sinksOf = perObject(({ events }: Pick<Trace, "events">): Sink[] =>
  eventsOf(events, "call").flatMap(sinksAt),
);
