import type { Finding, Location } from "../model/audit.js";
import type { RuleId } from "../model/rule-ids.js";
import { type Comment, findComments } from "./comments.js";
import { describeUnknownRule, findRule } from "./rule-names.js";

const MARKER = "toolstrict-ignore";

export interface Suppression extends Location {
  rules: RuleId[];
  /** The line that it applies to, or "file". */
  target: number | "file";
  /** What is wrong with the comment. A comment without a reason has no `rules`. */
  problems: string[];
}

const DIRECTIVE = /^[\s*/]*toolstrict-ignore(\S*?)(?=[\s:]|$)([^:]*)(?::(.*))?$/s;
const FORM = `Write "${MARKER} <rule>: <reason>".`;

export function findSuppressions(file: string, text: string): Suppression[] {
  if (!text.includes(MARKER)) return [];
  const comments = findComments(file, text);
  const lines = lineCounter(text);
  const suppressions: Suppression[] = [];
  for (const [index, comment] of comments.entries()) {
    const match = DIRECTIVE.exec(comment.value);
    if (!match) continue;
    const [, suffix = "", names = "", reason = ""] = match;
    const place = lines(comment.start);
    const target =
      suffix === "-file"
        ? "file"
        : followsCode(text, comments, index)
          ? place.line
          : lines(nextCode(text, comments, index)).line;
    suppressions.push({ file, ...place, target, ...readDirective(suffix, names, reason) });
  }
  return suppressions;
}

export function suppresses({ rules, target }: Suppression, finding: Finding): boolean {
  return rules.includes(finding.rule) && (target === "file" || target === finding.line);
}

function readDirective(suffix: string, list: string, reason: string): Pick<Suppression, "rules" | "problems"> {
  const refuse = (problem: string): Pick<Suppression, "rules" | "problems"> => ({ rules: [], problems: [problem] });
  const names = list.split(/[\s,]+/).filter(Boolean);
  if (suffix !== "" && suffix !== "-file") return refuse(`"${MARKER}${suffix}" is not a directive. ${FORM}`);
  if (names.length === 0) return refuse(`This comment names no rule, so it suppresses nothing. ${FORM}`);
  if (!/[^\s*]/.test(reason)) return refuse(`This comment gives no reason, so it suppresses nothing. ${FORM}`);
  return {
    rules: [...new Set(names.flatMap((name) => findRule(name) ?? []))],
    problems: names.filter((name) => !findRule(name)).map(describeUnknownRule),
  };
}

function followsCode(text: string, comments: Comment[], index: number): boolean {
  for (let at = index; at >= 0; at--) {
    const gap = text.slice(comments[at - 1]?.end ?? 0, comments[at]!.start);
    const code = gap.trimEnd();
    if (/[\n\r]/.test(gap.slice(code.length))) return false;
    if (code !== "") return true;
  }
  return false;
}

/** The offset of the first code after a comment, past blank lines and other comments. */
function nextCode(text: string, comments: Comment[], index: number): number {
  for (let at = index; at < comments.length; at++) {
    const { end } = comments[at]!;
    const found = text.slice(end, comments[at + 1]?.start).search(/\S/);
    if (found >= 0) return end + found;
  }
  return text.length;
}

function lineCounter(text: string): (offset: number) => { line: number; column: number } {
  const starts = [0, ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), (end) => end.index + end[0].length)];
  return (offset) => {
    const index = starts.findLastIndex((start) => start <= offset);
    return { line: index + 1, column: offset - starts[index]! + 1 };
  };
}
