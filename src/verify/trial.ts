import type { HardeningPolicy } from "../schema/types.js";
import { sortedJson } from "../schema/json.js";
import { UsageError } from "../workspace/usage-error.js";
import { type DerivedCalls, SKIPPED, deriveCalls, noCalls } from "./calls/derive.js";
import type { RecordedCall } from "./calls/recorded.js";
import type { SavedCall, SavedRun } from "./saved-run.js";
import { Caller } from "./server/caller.js";
import type { ListedTool } from "./server/connection.js";
import type { ServerSettings } from "./server/session.js";
import { ServerError } from "./server/start-error.js";
import type { BadCall, CallOutcome, ToolCall, VerifyOptions } from "./types.js";
import { isLost } from "./verdict.js";

interface TrialPlan extends Pick<VerifyOptions, "onProgress"> {
  recorded: RecordedCall[];
  skipTools: string[];
  /** Whether the good calls are made twice, to learn what varies by itself. */
  repeats: boolean;
  policyOf(tool: string): HardeningPolicy;
  /** Asked for once the server has started, as its placeholders may stand for values that the server loads. */
  savedRun(): SavedRun | undefined;
}

export interface GoodCall extends SavedCall {
  line?: number;
  before?: CallOutcome[];
}

export interface Trial {
  listed: ListedTool[];
  saved?: SavedRun;
  derived: Map<string, DerivedCalls>;
  good: GoodCall[];
  bad: { call: BadCall; outcome: CallOutcome }[];
}

/** Each costs a timeout or a start, so a tool whose bad calls have hung or killed the server this often gets no more. */
const MAX_LOSSES = 2;

/** Makes every call. The good ones go first, so that a bad call that gets through cannot change what they meet. */
export async function runTrial(settings: ServerSettings, plan: TrialPlan): Promise<Trial> {
  const caller = new Caller(settings);
  try {
    const listed = await caller.listTools();
    const saved = plan.savedRun();
    if (listed.length === 0) throw new ServerError("The server lists no tools, so there is nothing to verify.");
    const derived = deriveAll(listed, plan);
    const good = goodCalls(saved, derived, plan);
    const badCount = [...derived.values()].reduce((sum, calls) => sum + calls.bad.length, 0);

    const total = good.length * (plan.repeats ? 2 : 1) + badCount;
    let done = 0;
    const make = async (call: ToolCall, confirms = false): Promise<CallOutcome> => {
      plan.onProgress?.({ done: done++, total, current: call.name });
      return (await caller.call(call, confirms)).outcome;
    };
    for (const call of good) call.runs.push(await make(call));
    if (plan.repeats) {
      await caller.stop();
      for (const call of good) call.runs.push(await make(call));
    }
    const bad: Trial["bad"] = [];
    for (const { bad: calls } of derived.values()) {
      let losses = 0;
      for (const call of calls) {
        const outcome = await make(call, true);
        bad.push({ call, outcome });
        if (isLost(outcome) && ++losses === MAX_LOSSES) break;
      }
    }
    return { listed, saved, derived, good, bad };
  } finally {
    await caller.stop();
  }
}

function deriveAll(listed: ListedTool[], { recorded, skipTools, policyOf }: TrialPlan): Trial["derived"] {
  const unknown = skipTools.find((name) => !listed.some((tool) => tool.name === name));
  if (unknown !== undefined) throw new UsageError(`--skip-tool ${unknown}: the server lists no such tool.`);
  return new Map(
    listed.map(({ name, inputSchema }) => {
      if (skipTools.includes(name)) return [name, noCalls(SKIPPED)];
      const own = recorded.filter((call) => call.name === name);
      return [name, deriveCalls(name, inputSchema, policyOf(name), own)];
    }),
  );
}

/** The saved calls are made as they were and in their order, whatever the schemas now say. */
function goodCalls(saved: SavedRun | undefined, derived: Trial["derived"], plan: TrialPlan): GoodCall[] {
  const calls: GoodCall[] = (saved?.calls ?? []).map((call) => ({ ...call, runs: [], before: call.runs }));
  const known = new Set(calls.map(({ name }) => name));
  const keyOf = (call: ToolCall): string => sortedJson([call.name, call.arguments]);
  const unclaimed = calls.map(keyOf);
  for (const call of plan.recorded) {
    const index = unclaimed.indexOf(keyOf(call));
    if (index < 0) calls.push({ ...call, runs: [] });
    else [calls[index]!.line, unclaimed[index]] = [call.line, ""];
  }
  for (const [name, { good }] of derived)
    if (!known.has(name)) calls.push(...good.map((call) => ({ ...call, runs: [] })));
  return calls.filter(({ name }) => !plan.skipTools.includes(name));
}
