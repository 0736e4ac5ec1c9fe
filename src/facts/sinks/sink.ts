import type { EventOf } from "../../interpret/events.js";
import { is, type Value } from "../../interpret/values.js";
import type { SinkKind } from "../../model/usage.js";
import { nameOf } from "../steps.js";
import { spell, type Insertion } from "../text-flow.js";

export type Call = EventOf<"call">;

/** Text that a handler gives to something that acts on it: the file system, a database, a program or a service. */
export interface Sink {
  kind: SinkKind;
  call: Call;
  insertions: Insertion[];
  /** The program that is run, where it is known. */
  program?: string;
  /** Set for a query that is not in SQL. */
  language?: string;
}

export const sinkOf = (kind: SinkKind, call: Call, texts: Value[]): Sink => ({
  kind,
  call,
  insertions: texts.flatMap((text) => spell(text).insertions),
});

/** The function's dotted name, also through `promisify`. */
export function functionName(callee: Value): string {
  const isPromisified = is(callee, "opaque") && callee.origin.op === "call" && callee.name === "util.promisify()";
  return nameOf(isPromisified && callee.origin.op === "call" ? callee.origin.args[0] : callee);
}
