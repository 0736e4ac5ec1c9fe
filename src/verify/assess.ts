import { brief } from "../report/safe-text.js";
import { count, someOf } from "../schema/wording.js";
import { SKIPPED, noCalls } from "./calls/derive.js";
import { isSameOutcome } from "./compare.js";
import type { GoodCall, Trial } from "./trial.js";
import type { GoodCallFailure, VerifiedTool, VerifySummary } from "./types.js";
import { isLost, isTurnedAway, problemOf } from "./verdict.js";

/** The verdict on each tool that is listed, and on each that a good call names and the server does not list. */
export function assessTools({ derived, good, bad }: Trial): VerifiedTool[] {
  return [...new Set([...derived.keys(), ...good.map(({ name }) => name)])].map((name) => {
    const calls = derived.get(name) ?? noCalls("the server does not list it");
    const own = good.filter((call) => call.name === name);
    const made = bad.filter(({ call }) => call.name === name);
    const outcomes = own.flatMap(({ runs }) => runs);
    const notRefused = made.flatMap(({ call, outcome }) => {
      const problem = problemOf(call, outcome, outcomes);
      return problem ? [{ ...call, problem, outcome }] : [];
    });
    const compared = own.filter(({ before }) => before);
    return {
      name,
      protected: calls.untested === undefined && notRefused.length === 0,
      ...(calls.untested !== undefined && { untested: calls.untested }),
      badCalls: {
        made: made.length,
        refused: made.length - notRefused.length,
        omitted: calls.omitted + calls.bad.length - made.length,
      },
      goodCalls: { made: own.length, compared: compared.length, kept: compared.filter(isKept).length },
      notRefused,
      broken: own.flatMap((call) => failureOf(call, derived.has(name))),
    };
  });
}

const isKept = ({ before = [], runs }: GoodCall): boolean => runs.some((run) => isSameOutcome(before, run));

function failureOf(call: GoodCall, isListed: boolean): GoodCallFailure[] {
  const { name, arguments: args, line, before, runs } = call;
  const outcome = runs[0]!;
  const failure = { name, arguments: args, ...(line !== undefined && { line }), outcome };
  if (before && !isKept(call)) return [{ ...failure, problem: "changed", before: before[0]! }];
  const isRefused = isTurnedAway(outcome) || (!isListed && outcome.ending === "error");
  return line !== undefined && isRefused ? [{ ...failure, problem: "refused" }] : [];
}

export function summarise(tools: VerifiedTool[], { derived, saved }: Trial): VerifySummary {
  const sum = (amount: (tool: VerifiedTool) => number | boolean): number =>
    tools.reduce((total, tool) => total + Number(amount(tool)), 0);
  return {
    tools: derived.size,
    protected: sum((tool) => tool.protected),
    skipped: sum((tool) => tool.untested === SKIPPED),
    badCalls: sum((tool) => tool.badCalls.made),
    refused: sum((tool) => tool.badCalls.refused),
    goodCalls: sum((tool) => tool.goodCalls.made),
    compared: sum((tool) => tool.goodCalls.compared),
    kept: sum((tool) => tool.goodCalls.kept),
    broken: sum((tool) => tool.broken.length),
    ...(saved && { protectedBefore: saved.protected }),
  };
}

/** What makes the proof weaker than its numbers look. */
export function caveatsOf(tools: VerifiedTool[], { good }: Trial): string[] {
  const some = (found: { name: string }[]): string => someOf([...new Set(found.map(({ name }) => name))], 3);
  const lost = good.filter(({ runs }) => isLost(runs[0]!));
  const inert = tools.filter(({ name }) => {
    const runs = good.flatMap((call) => (call.name === name ? call.runs : []));
    return runs.length > 0 && runs.every(({ ending, effects }) => ending === "error" && effects.length === 0);
  });
  const cut = tools.filter(({ badCalls }) => badCalls.omitted > 0);
  const omitted = cut.reduce((sum, { badCalls }) => sum + badCalls.omitted, 0);
  const saysError = tools.filter(({ notRefused }) =>
    notRefused.some(
      ({ problem, outcome }) =>
        problem === "accepted" && outcome.effects.length === 0 && /^\W*error\b/i.test(outcome.text),
    ),
  );
  const firstWords = (name: string): string => brief(good.find((call) => call.name === name)!.runs[0]!.text, 160);
  return [
    ...[...new Map(lost.toReversed().map((call) => [call.name, call])).values()].map(
      ({ name, arguments: args, runs }) => {
        const { ending, text } = runs[0]!;
        const what = ending === "hung" ? "gave no answer (see --timeout and --skip-tool)" : "died";
        return `On the good call ${name} ${brief(JSON.stringify(args), 200)} the server ${what}${text && `: ${brief(text)}`}`;
      },
    ),
    inert.length > 0 &&
      `Every good call to ${some(inert)} failed with nothing sent, which proves little. Give real ones with --calls. ` +
        `${inert[0]!.name} said: ${firstWords(inert[0]!.name)}`,
    cut.length > 0 && `${count(omitted, "more bad call")} to ${some(cut)} could have been made.`,
    saysError.length > 0 &&
      `Answers of ${some(saysError)} read as errors but lack isError, so a client takes them for success. ` +
        "Set isError, or count them as errors with --error-pattern '^Error'.",
  ].filter((caveat) => caveat !== false);
}
