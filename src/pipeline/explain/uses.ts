import { onlyComputes } from "../../facts/early-use.js";
import { sinksOf } from "../../facts/sinks/index.js";
import { escapesOf, readsOf } from "../../facts/usage.js";
import { SINK_NAMES } from "../../model/usage.js";
import { showPath } from "../../schema/paths.js";
import type { Step } from "../../model/explanation.js";
import { ANY } from "../../schema/types.js";
import { eventsOf, stackOf, type Event } from "../../interpret/events.js";
import { inputsIn } from "../../interpret/provenance.js";
import type { Trace } from "../../interpret/trace.js";
import type { Input, Value } from "../../interpret/values.js";
import { calleeOf, distinct, step } from "./step.js";

const ONLY_ASKS = /^(?:has|includes|indexOf|startsWith|endsWith)$/;

/** As in "`id`, `limit` go". */
function subjectGoes(inputs: Input[]): string {
  if (inputs.some(({ path }) => path.length === 0)) return "All arguments go";
  const names = [...new Set(inputs.map(({ path }) => `\`${showPath(path)}\``))];
  return `${names.join(", ")} ${names.length === 1 ? "goes" : "go"}`;
}

const inputsOf = (values: Value[]): Input[] => values.flatMap((value) => inputsIn(value));

/** The events outside of validators and log lines. */
function workOf({ events }: Trace): Event[] {
  const checks = [...eventsOf(events, "validate"), ...eventsOf(events, "guard")];
  const isCheck = (event: Event): boolean =>
    checks.some((check) => [event, ...stackOf(event)].some(({ at }) => at.node === check.at.node));
  return events.filter((event) => !event.logging && !isCheck(event));
}

/** The functions that the arguments enter, the first read of each, and the calls by which they leave. */
export function useSteps(trace: Trace): Step[] {
  const firstReads = new Set(readsOf(trace).map(({ event }) => event));
  const steps = workOf(trace).flatMap((event): Step[] => {
    const { at } = event;
    if (event.kind === "read") {
      const { path } = event.input;
      return firstReads.has(event) && path.at(-1) !== ANY ? [step(at, `\`${showPath(path)}\` is read.`)] : [];
    }
    if (event.kind !== "call" && event.kind !== "enter") return [];
    const inputs = inputsOf(event.args);
    if (inputs.length === 0) return [];
    if (event.kind === "enter") {
      // A helper that formats one value says little about where a call goes.
      if (inputs.every(({ path }) => path.length > 0)) return [];
      const isFirst = event === eventsOf(trace.events, "enter")[0];
      return [step(event.callee.at, isFirst ? "The handler starts here." : `The arguments go into ${calleeOf(at)}.`)];
    }
    const sink = sinksOf(trace).find(({ call }) => call === event);
    if (sink)
      return [
        step(
          at,
          `${subjectGoes(sink.insertions.map(({ input }) => input))} to ${calleeOf(at)}, as part of ${SINK_NAMES[sink.kind]}.`,
        ),
      ];
    return onlyComputes(event) || ONLY_ASKS.test(event.method ?? "")
      ? []
      : [step(at, `${subjectGoes(inputs)} to ${calleeOf(at)}.`)];
  });
  const answered = inputsIn(trace.result, ({ origin }) => origin.op !== "call");
  const handler = eventsOf(trace.events, "enter")[0]?.callee.at;
  if (handler && answered.length > 0) steps.push(step(handler, `${subjectGoes(answered)} into the answer.`));
  return distinct(steps);
}

/** Where the whole of the arguments leaves the source, or following them was given up. */
export function lostSteps(trace: Trace): Step[] {
  const work = new Set(workOf(trace));
  const escapes = escapesOf(trace).filter(({ input, event }) => input.path.length === 0 && work.has(event));
  return [
    ...escapes.map(({ event: { at } }) => step(at, `What ${calleeOf(at)} does with the arguments cannot be seen.`)),
    ...(trace.cutShort ? [step(trace.cutShort, "The handler is too long to follow from here on.")] : []),
  ];
}
