import type { ReviewNote } from "../model/audit.js";
import { groupBy } from "../schema/collections.js";
import { count, someOf } from "../schema/wording.js";
import { describe, nextStep, placeKey } from "./findings.js";
import { brief } from "./safe-text.js";
import type { ReportedFinding } from "./types.js";

const CODE = /`[^`]*`/g;
/** Up to here, a line for each tool reads better than a list. */
const MOST_SEPARATE = 2;

/** What to check before merging, about one tool or many. */
interface NoteRow {
  /** Where its tool is, unless it is about many. */
  at?: ReviewNote;
  sentence: string;
  /** Each of the many, with its own part of the sentence. */
  tools: string[];
}

function joinNotes(notes: ReviewNote[]): NoteRow {
  const spans = notes.map(({ message }) => message.match(CODE) ?? []);
  const varies = (index: number): boolean => spans.some((own) => own[index] !== spans[0]?.[index]);
  const tools = notes.map(({ tool }, at) => {
    const own = (spans[at] as string[]).filter((_, index) => varies(index));
    return brief(own.length > 0 ? `${tool} (${own.join(", ")})` : tool, 200);
  });
  let index = 0;
  const message = (notes[0] as ReviewNote).message.replace(CODE, (span) => (varies(index++) ? "`…`" : span));
  const amount = new Set(notes.map(({ file, tool }) => `${file}\0${tool}`)).size;
  return { sentence: `${count(amount, "tool")}: ${message}`, tools: [...new Set(tools)] };
}

/** Notes that differ only in their tools and in the code that they quote make one row. */
export function groupNotes(notes: ReviewNote[], verbose = false): NoteRow[] {
  const separate = (note: ReviewNote): NoteRow => ({ at: note, sentence: describe(note), tools: [] });
  if (verbose) return notes.map(separate);
  return [...groupBy(notes, ({ message }) => message.replace(CODE, "``")).values()].flatMap((alike) =>
    alike.length > MOST_SEPARATE ? joinNotes(alike) : alike.map(separate),
  );
}

/** One finding, or the same finding of many tools at one place, such as a loop that registers them all. */
interface FindingRow {
  finding: ReportedFinding;
  sentence: string;
  amount: number;
}

export function joinRepeats(findings: ReportedFinding[], verbose = false): FindingRow[] {
  const separate = (finding: ReportedFinding): FindingRow => ({ finding, sentence: describe(finding), amount: 1 });
  if (verbose) return findings.map(separate);
  // What stops the analysis of many tools is one thing, wherever they are written.
  const placeOf = (one: ReportedFinding): string => (one.rule === "unresolved-tool" ? one.file : placeKey(one));
  const keyOf = (one: ReportedFinding): unknown =>
    one.tool === null || one.alsoAt ? one : [placeOf(one), one.message, nextStep(one)].join("\0");
  return [...groupBy(findings, keyOf).values()].flatMap((alike) => {
    if (alike.length <= MOST_SEPARATE) return alike.map(separate);
    const finding = alike[0] as ReportedFinding;
    const names = alike.map(({ tool }) => tool ?? "");
    const sentence = `${someOf(names, MOST_SEPARATE, (name) => brief(name, 80))}: ${finding.message}`;
    return { finding, sentence, amount: alike.length };
  });
}
