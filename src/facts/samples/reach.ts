import type { Trace } from "../../interpret/trace.js";
import { Attached } from "../../model/attached.js";
import { isSamePath, pathKey } from "../../schema/paths.js";
import type { ArgumentPath } from "../../schema/types.js";
import { sinksOf, type Sink } from "../sinks/index.js";
import { throughSteps, type Hole } from "../text-flow.js";
import { disguisesOf } from "./disguises.js";
import { Evaluator } from "./evaluator.js";
import { verdictsIn, type Verdict } from "./questions.js";
import { runWithSample } from "./run.js";
import type { Sample } from "./sample.js";

/** How often one call is followed again. Past that a check is taken on trust: a missed finding costs less than a false one. */
const MOST_RUNS = 40;

interface Memo {
  /** The sinks that a run reaches, by the answers that its sample gets. */
  runs: Map<string, Sink[]>;
  verdicts: Map<string, Verdict[]>;
  disguises: Map<string, Sample[]>;
}

const memos = new Attached<Trace, Memo>();

function memoOf(trace: Trace): Memo {
  const memo = memos.get(trace) ?? { runs: new Map(), verdicts: new Map(), disguises: new Map() };
  memos.set(trace, memo);
  return memo;
}

function remembered<T>(known: Map<string, T>, { text, isFilePath, path }: Sample, compute: () => T): T {
  const key = pathKey([text, `${isFilePath}`, ...path]);
  if (!known.has(key)) known.set(key, compute());
  return known.get(key) as T;
}

function sinksReachedBy(trace: Trace, { call }: Sink, sample: Sample): Sink[] {
  const { runs, verdicts } = memoOf(trace);
  const answers = remembered(verdicts, sample, () => verdictsIn(new Evaluator(sample), trace.events));
  // What is asked after the sink cannot keep anything from it.
  if ((answers[0]?.index ?? Infinity) >= trace.events.indexOf(call)) return sinksOf(trace);
  const key = JSON.stringify([answers, sample.path]);
  if (!runs.has(key) && runs.size < MOST_RUNS) runs.set(key, sinksOf(runWithSample(trace, new Evaluator(sample))));
  return runs.get(key) ?? [];
}

const sampleFor = ({ kind }: Sink, path: ArgumentPath, text: string): Sample => ({
  path,
  text,
  affixes: [],
  isFilePath: kind === "path",
});

/** Where an argument stands at one sink, in another run of the same call. */
const holesAt = ({ kind, call }: Sink, path: ArgumentPath, reached: Sink[]): Hole[] =>
  reached
    .filter((sink) => sink.kind === kind && sink.call.at.node === call.at.node)
    .flatMap(({ holes }) => holes.filter((hole) => isSamePath(hole.path, path)));

/** Whether the handler has a test that keeps this very string from the sink, though another form of it may pass. */
export const stops = (trace: Trace, sink: Sink, { path }: Hole, text: string): boolean =>
  holesAt(sink, path, sinksReachedBy(trace, sink, sampleFor(sink, path, text))).length === 0;

/**
 * Whether a harmful string gets past the handler's tests to a hole, and `isHarmful` still holds of what arrives there.
 * So a check counts only if it refuses what this sink is open to, and only on the branches that it guards.
 */
export function reaches(
  trace: Trace,
  sink: Sink,
  { path }: Hole,
  text: string,
  isHarmful: (arrived: string, hole: Hole) => boolean,
): boolean {
  const sample = sampleFor(sink, path, text);
  // A word that starts as a check demands is no longer an option.
  const forms = remembered(memoOf(trace).disguises, sample, () => disguisesOf(sample, trace.events)).filter(
    (form) => sink.kind !== "option" || form.text.startsWith("-"),
  );
  return forms.some((form) =>
    holesAt(sink, path, sinksReachedBy(trace, sink, form)).some((hole) => isHarmful(throughSteps(hole, text), hole)),
  );
}
