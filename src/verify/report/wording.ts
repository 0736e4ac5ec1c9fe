import { count } from "../../schema/wording.js";
import type { Disagreement, ListChanges, VerifiedTool, VerifyReport } from "../types.js";

const DISAGREEMENTS: Record<Disagreement["kind"], string> = {
  "not-enforced": "Enforced according to check, but calls that break the schema got through",
  "not-strict": "Strict according to check, but calls that break the hardening got through",
  "unknown-to-check": "Listed by the server, but unknown to check",
};

const isSound = (tool: VerifiedTool): boolean => tool.protected && tool.broken.length === 0;

/** The tools for a table of at most `limit` rows. A longer one shows only those that need attention. */
export function rowsOf(
  { tools, summary }: VerifyReport,
  limit: number,
): { head: string[]; rows: Row[]; rest?: string } {
  const isCompared = summary.protectedBefore !== undefined;
  const failing = tools.filter((tool) => !isSound(tool)).toSorted((a, b) => b.broken.length - a.broken.length);
  const shown = tools.length <= limit ? tools : failing.slice(0, limit);
  const rows = shown.map((tool): Row => {
    const { name, badCalls, goodCalls, untested, broken } = tool;
    const verdict = untested ? `not tested: ${untested}` : tool.protected ? "protected" : "not protected";
    const good = isCompared ? `${goodCalls.kept}/${goodCalls.compared}` : `${goodCalls.made}`;
    const breaks = broken.length > 0 ? `, ${count(broken.length, "good call")} broken` : "";
    return { cells: [name, `${badCalls.refused}/${badCalls.made}`, good, verdict + breaks], isSound: isSound(tool) };
  });
  const head = ["Tool", "Bad calls refused", isCompared ? "Good calls kept" : "Good calls", "Verdict"];
  const hidden = failing.filter((tool) => !shown.includes(tool)).length;
  const rest = `… and ${count(tools.length - shown.length, "more tool")}, ${hidden === 0 ? "all protected" : `${hidden} of them failing`}.`;
  return { head, rows, rest: shown.length < tools.length && rows.length > 0 ? rest : undefined };
}

interface Row {
  cells: [tool: string, bad: string, good: string, verdict: string];
  isSound: boolean;
}

export type NamedList = [title: string, items: string[]];

export function disagreementLists({ disagreements }: VerifyReport): NamedList[] {
  const toolsOf = (kind: string): string[] => disagreements.filter((one) => one.kind === kind).map(({ tool }) => tool);
  return Object.entries(DISAGREEMENTS)
    .map(([kind, title]): NamedList => [title, toolsOf(kind)])
    .filter(([, tools]) => tools.length > 0);
}

export function changeLists(changes: ListChanges): { size: string; lists: NamedList[] } {
  const lists: NamedList[] = [
    ["Tools removed", changes.toolsRemoved],
    ["Tools added", changes.toolsAdded],
    ["Newly required", changes.newlyRequired],
    ["Fields removed", changes.fieldsRemoved],
    ["Fields added", changes.fieldsAdded],
    ["Keywords changed", changes.fieldsChanged],
  ];
  const { before, after } = changes.bytes;
  const growth = `${after > before ? "+" : ""}${(((after - before) * 100) / before).toFixed(1)}%`;
  const size = before === after ? `${after} bytes, as before` : `${before} to ${after} bytes (${growth})`;
  return { size, lists: lists.filter(([, items]) => items.length > 0) };
}

/** These hold nothing from the server. */
export function summarySentences({ summary }: VerifyReport): string[] {
  const { tools, protectedBefore, skipped, refused, badCalls, kept, compared, broken } = summary;
  const asides = [
    protectedBefore !== undefined && `${protectedBefore} before`,
    skipped > 0 && `${skipped} skipped`,
  ].filter(Boolean);
  return [
    `${summary.protected} of ${count(tools, "tool")} protected${asides.length > 0 ? ` (${asides.join(", ")})` : ""}.`,
    `${refused} of ${count(badCalls, "bad call")} refused.`,
    protectedBefore !== undefined && `${kept} of ${count(compared, "good call")} unchanged.`,
    broken > compared - kept && `${count(broken - (compared - kept), "recorded call")} refused.`,
  ].filter((sentence) => sentence !== false);
}

export function nextStep({ summary, exitCode, saved }: VerifyReport): string | undefined {
  if (summary.broken > 0) return "Do not merge yet: a call that should work does not do what it did.";
  if (exitCode === 0) return undefined;
  if (summary.refused === summary.badCalls)
    return "Some tools could not be tested. Give calls with `--calls`, or use `--skip-tool`.";
  if (summary.protectedBefore !== undefined) return "Run `toolstrict trace <tool>` to see why a tool is still open.";
  if (saved !== undefined) return "Run `toolstrict fix` and build, then verify with `--against` in place of `--save`.";
  return "Verify with `--save before.json`, run `toolstrict fix` and build, then verify with `--against before.json`.";
}
