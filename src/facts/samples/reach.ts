import type { Trace } from "../../interpret/trace.js";
import { Attached } from "../../model/attached.js";
import { isSamePath, pathKey } from "../../schema/paths.js";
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
  bySample: Map<string, Sink[][]>;
}

const runsByTrace = new Attached<Trace, Runs>();

function sinksReachedBy(trace: Trace, sample: Sample, { byVerdicts }: Runs): Sink[] {
  const evaluator = new Evaluator(sample);
  const verdicts = verdictsIn(evaluator, trace.events);
  if (verdicts === "") return sinksOf(trace);
  const key = pathKey([verdicts, ...sample.path]);
  if (!byVerdicts.has(key) && byVerdicts.size < MOST_RUNS)
    byVerdicts.set(key, sinksOf(runWithSample(trace, evaluator)));
  return byVerdicts.get(key) ?? [];
}

/**
 * Whether a harmful string gets past the handler's tests to a hole, and `isHarmful` still holds of what arrives there.
 * So a check counts only if it refuses what this sink is open to, and only on the branches that it guards.
 */
export function reaches(
  trace: Trace,
  { kind, call }: Sink,
  { path }: Hole,
  text: string,
  isHarmful: (arrived: string, hole: Hole) => boolean,
): boolean {
  const runs = runsByTrace.get(trace) ?? { byVerdicts: new Map(), bySample: new Map() };
  runsByTrace.set(trace, runs);
  const sample = { path, text, affixes: [], isFilePath: kind === "path" };
  const key = pathKey([text, kind, ...path]);
  const reached: Sink[][] =
    runs.bySample.get(key) ?? disguisesOf(sample, trace.events).map((one) => sinksReachedBy(trace, one, runs));
  runs.bySample.set(key, reached);
  return [...new Set(reached)]
    .flat()
    .filter((sink) => sink.kind === kind && sink.call.at.node === call.at.node)
    .flatMap(({ holes }) => holes)
    .some((hole) => isSamePath(hole.path, path) && isHarmful(throughSteps(hole, text), hole));
}
