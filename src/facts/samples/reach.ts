import type { Trace } from "../../interpret/trace.js";
import { Attached } from "../../model/attached.js";
import { isSamePath, pathKey } from "../../schema/paths.js";
import type { ArgumentPath } from "../../schema/types.js";
import { sinksOf, type Sink } from "../sinks/index.js";
import { throughSteps, type Hole } from "../text-flow.js";
import { disguisesOf } from "./disguises.js";
import { Evaluator } from "./evaluator.js";
import { verdictsIn } from "./questions.js";
import { runWithSample } from "./run.js";
import type { Sample } from "./sample.js";

/** How often one call is followed again. Past that a check is taken on trust: a missed finding costs less than a false one. */
const MOST_RUNS = 40;

interface Runs {
  byVerdicts: Map<string, Sink[]>;
  bySample: Map<string, Sink[]>;
}

const runsByTrace = new Attached<Trace, Runs>();

function runsOf(trace: Trace): Runs {
  const runs = runsByTrace.get(trace) ?? { byVerdicts: new Map(), bySample: new Map() };
  runsByTrace.set(trace, runs);
  return runs;
}

function sinksReachedBy(trace: Trace, sample: Sample): Sink[] {
  const { byVerdicts } = runsOf(trace);
  const evaluator = new Evaluator(sample);
  const verdicts = verdictsIn(evaluator, trace.events);
  if (verdicts === "") return sinksOf(trace);
  const key = pathKey([verdicts, ...sample.path]);
  if (!byVerdicts.has(key) && byVerdicts.size < MOST_RUNS)
    byVerdicts.set(key, sinksOf(runWithSample(trace, evaluator)));
  return byVerdicts.get(key) ?? [];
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
  holesAt(sink, path, sinksReachedBy(trace, sampleFor(sink, path, text))).length === 0;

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
  const { bySample } = runsOf(trace);
  const key = pathKey([text, sink.kind, ...path]);
  const reached = bySample.get(key) ?? [
    ...new Set(disguisesOf(sampleFor(sink, path, text), trace.events).flatMap((one) => sinksReachedBy(trace, one))),
  ];
  bySample.set(key, reached);
  return holesAt(sink, path, reached).some((hole) => isHarmful(throughSteps(hole, text), hole));
}
