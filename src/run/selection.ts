import type { Baseline } from "../config/baseline.js";
import { isAtLeast } from "../config/rule-names.js";
import { type Suppression, findSuppressions, suppresses } from "../config/suppressions.js";
import { type Audit, type Finding, type Location, atEachPlace } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import { RULES } from "../rules/index.js";
import type { RuleId } from "../model/rule-ids.js";
import { idleCommentIssue } from "../rules/unused-suppression.js";

/** Gives a file's text, or "" where it cannot be read. */
export type ReadText = (file: string) => string;

export interface Selected {
  findings: Finding[];
  suppressed: number;
  baselined: number;
  skipped: number;
  /** The comments in other packages' files that suppress a finding of this one. */
  usedInSiblings?: Location[];
}

/** Decides which of one package's findings the user has asked to hear about and to have fixed. */
export class Selection {
  readonly #comments = new Map<string, { text: string; suppressions: Suppression[] }>();

  constructor(
    private readonly config: Config,
    private readonly chosen: ReadonlySet<RuleId>,
    private readonly baseline?: Baseline,
  ) {}

  isOn = (rule: RuleId): boolean => this.chosen.has(rule) && this.config.rules[rule] !== "off";

  isWanted = (finding: Finding, text: string): boolean =>
    this.isOn(finding.rule) &&
    !this.#suppressionsIn(finding.file, text).some((comment) => suppresses(comment, finding)) &&
    !this.baseline?.has(finding);

  whyHidden(finding: Finding, read: ReadText): "skipped" | "suppressed" | "baselined" | undefined {
    if (!this.isOn(finding.rule)) return "skipped";
    if (this.baseline?.has(finding)) return "baselined";
    return atEachPlace(finding).every((one) => this.isWanted(one, read(one.file))) ? undefined : "suppressed";
  }

  apply(audit: Audit, read: ReadText): Selected {
    const { files, siblingFiles = [] } = audit;
    const comments = new Map([...files, ...siblingFiles].map((file) => [file, this.#suppressionsIn(file, read(file))]));
    const used = new Map([...comments.values()].flat().map((comment) => [comment, new Set<RuleId>()]));
    const active = audit.findings.filter(({ rule }) => this.isOn(rule));
    const unsuppressed = active.filter((finding) => {
      const matches = atEachPlace(finding).flatMap(
        (one) => comments.get(one.file)?.filter((comment) => suppresses(comment, one)) ?? [],
      );
      for (const comment of matches) used.get(comment)?.add(finding.rule);
      return matches.length === 0;
    });
    // One cause gives one entry, so one comment silences it: what a suppressed finding covers goes with it.
    const shown = new Set(unsuppressed);
    const silenced = new Set(active.filter((one) => !shown.has(one)).map(({ rule, tool }) => `${rule} ${tool}`));
    const kept = unsuppressed.filter(({ coveredBy, tool }) => !coveredBy || !silenced.has(`${coveredBy} ${tool}`));
    const suppressed = active.length - kept.length;

    if (this.isOn("unused-suppression")) {
      // A file that could not be audited may be why a comment matches nothing.
      const isIdle = (comment: Suppression, rule: RuleId): boolean =>
        audit.errors.length === 0 && this.isOn(rule) && !used.get(comment)?.has(rule);
      for (const comment of files.flatMap((file) => comments.get(file) ?? []))
        kept.push(...commentFindings(comment, isIdle));
    }

    const rated = kept.map((finding) => this.rate(finding)).sort(byPlace);
    const findings = this.baseline?.newFindings(rated) ?? rated;
    const skipped = audit.findings.length - active.length;
    const usedInSiblings = siblingFiles
      .flatMap((file) => comments.get(file) ?? [])
      .filter((one) => used.get(one)?.size);
    return { findings, suppressed, baselined: rated.length - findings.length, skipped, usedInSiblings };
  }

  /** Applies the config's severity. A finding that its rule has lowered, because a fix mitigates it, is not raised. */
  rate(finding: Finding): Finding {
    const severity = this.config.rules[finding.rule];
    if (severity === undefined || severity === "off") return finding;
    const isLowered = !isAtLeast(finding.severity, RULES[finding.rule].severity);
    return isLowered && isAtLeast(severity, finding.severity) ? finding : { ...finding, severity };
  }

  #suppressionsIn(file: string, text: string): Suppression[] {
    const cached = this.#comments.get(file);
    if (cached?.text === text) return cached.suppressions;
    const suppressions = findSuppressions(file, text);
    this.#comments.set(file, { text, suppressions });
    return suppressions;
  }
}

function commentFindings(comment: Suppression, isIdle: (comment: Suppression, rule: RuleId) => boolean): Finding[] {
  const { file, line, column, target, rules, problems } = comment;
  const rule = "unused-suppression";
  const base = { file, line, column, rule, severity: RULES[rule].severity, tool: null, fixable: false } as const;
  return [
    ...problems.map((message) => ({ ...base, message })),
    ...rules
      .filter((name) => isIdle(comment, name))
      .map((name) => ({ ...base, ...idleCommentIssue(name, target === "file") })),
  ];
}

function byPlace(a: Finding, b: Finding): number {
  return a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1;
}
