import { isAtLeast } from "../config/rule-names.js";
import type { FileError, Finding, Location, ReviewNote, ServerReport, ToolReport } from "../model/audit.js";
import { Memo } from "../model/memo.js";
import { excerptAt, splitLines } from "../report/excerpt.js";
import { byPackage, FRAMED_PER_RULE, placeKey, withoutCovered } from "../report/findings.js";
import { relativePath } from "../workspace/paths.js";
import type { Counts, FailOn, Mode, PackageSummary, Report, ReportedChange, ReportedFinding } from "../report/types.js";
import { RULES } from "../rules/index.js";
import type { RuleId } from "../model/rule-ids.js";
import type { Package } from "../workspace/types.js";
import { mergeTools } from "./merge-tools.js";
import type { ReadText, Selected } from "./selection.js";

/** What a run made of one package. Paths are absolute. */
export interface Outcome extends Selected {
  tools: ToolReport[];
  servers?: ServerReport[];
  errors: FileError[];
  /** The text that `findings` point into. */
  read: ReadText;
  warnings?: FileError[];
  fixed?: Finding[];
  changes?: Omit<ReportedChange, "package">[];
  review?: ReviewNote[];
  listGrowth?: number;
  install?: string;
  patch?: string;
}

type Lists = Pick<
  Report,
  "tools" | "servers" | "findings" | "fixed" | "changes" | "review" | "install" | "errors" | "warnings"
>;
type Hidden = Pick<Selected, "suppressed" | "baselined" | "skipped">;

/** One package's share of the report. A package with nothing to say is only counted. */
export interface Part {
  totals: { files: number; testsLeftOut: number; generatedLeftOut: number; listGrowth: number } & Hidden;
  listed?: { lists: Lists; entry: Pick<PackageSummary, "name" | "path"> & Hidden; usedInSiblings: string[] };
}

export class ReportBuilder {
  /** Those that belong to no package. */
  readonly #errors: FileError[] = [];
  readonly #packages: NonNullable<Part["listed"]>[] = [];
  readonly #paths = new Memo<string>(100);
  readonly #framed = new Map<string, number>();
  readonly #totals = {
    packages: 0,
    files: 0,
    testsLeftOut: 0,
    generatedLeftOut: 0,
    listGrowth: 0,
    suppressed: 0,
    baselined: 0,
    skipped: 0,
  };

  constructor(
    private readonly cwd: string,
    private readonly excerpts: boolean | "first",
  ) {}

  addErrors(errors: FileError[]): void {
    for (const error of errors) this.#errors.push(this.#relative(error));
  }

  addFixtureFiles(count: number): void {
    this.#totals.testsLeftOut += count;
  }

  addPackage(pkg: Package, outcome: Outcome): void {
    this.add(this.partOf(pkg, outcome));
  }

  add({ totals, listed }: Part): void {
    this.#totals.packages++;
    for (const key of Object.keys(totals) as (keyof Part["totals"])[]) this.#totals[key] += totals[key];
    if (listed) this.#packages.push(listed);
  }

  partOf(pkg: Package, outcome: Outcome): Part {
    const { tools, findings, errors, warnings = [], fixed = [], changes = [], review = [], install } = outcome;
    const { servers = [], suppressed, baselined, skipped, listGrowth = 0 } = outcome;
    const files = pkg.files.length + pkg.jsonFiles.length;
    const testsLeftOut = [...pkg.leftOut.values()].filter((kind) => kind === "test").length;
    const generatedLeftOut = pkg.leftOut.size - testsLeftOut;
    const totals = { files, testsLeftOut, generatedLeftOut, listGrowth, suppressed, baselined, skipped };
    if ([tools, servers, findings, errors, warnings, changes].every((list) => list.length === 0)) return { totals };

    const path = relativePath(this.cwd, pkg.root);
    const place = <T extends { file: string }>(item: T): T & { package: string } => {
      const placed = this.#relative(item) as T & { package: string };
      placed.package = path;
      return placed;
    };
    const publish = (finding: Finding): ReportedFinding => {
      const placed = place(finding) as ReportedFinding;
      placed.code = RULES[finding.rule].code;
      return placed;
    };
    const published = findings.map(publish);
    if (this.excerpts) {
      const framed = new Set(this.excerpts === "first" ? this.#firstOfEachRule(published) : published);
      const linesOf = linesReader(outcome.read);
      for (const [index, finding] of published.entries()) {
        const lines = framed.has(finding) && linesOf((findings[index] as Finding).file);
        if (lines) finding.excerpt = excerptAt(lines, finding.line, finding.column);
      }
    }
    // A name cut from a file's text keeps the whole text alive. A copy does not.
    const lists: Lists = structuredClone({
      tools: tools.map(place),
      servers: servers.map(place),
      findings: published,
      fixed: fixed.map(publish),
      changes: changes.map(place),
      review: review.map(place),
      install: install === undefined ? [] : [{ command: install, package: path }],
      errors: errors.map((error) => this.#relative(error)),
      warnings: warnings.map((warning) => this.#relative(warning)),
    });
    const entry = { name: pkg.name, path, suppressed, baselined, skipped };
    const usedInSiblings = (outcome.usedInSiblings ?? []).map((comment) => placeKey(this.#relative(comment)));
    return { totals, listed: { lists, entry, usedInSiblings } };
  }

  build(mode: Mode, failOn: FailOn): Report {
    const all = <Key extends keyof Lists>(key: Key): Lists[Key] =>
      this.#packages.flatMap(({ lists }): unknown[] => lists[key]) as Lists[Key];
    const usedComments = new Set(this.#packages.flatMap(({ usedInSiblings }) => usedInSiblings));
    const findings = all("findings").filter(
      (one) => one.rule !== "unused-suppression" || !usedComments.has(placeKey(one)),
    );
    const lists: Lists = {
      ...mergeTools(all("tools"), findings),
      fixed: mergeTools([], all("fixed")).findings,
      servers: all("servers"),
      changes: all("changes"),
      review: all("review"),
      install: all("install"),
      errors: [...this.#errors, ...all("errors")],
      warnings: all("warnings"),
    };
    const failing = lists.findings.filter(({ severity }) => isAtLeast(severity, failOn)).length;
    const wouldChange = mode === "dry-run" && lists.changes.length > 0;
    return {
      version: 1,
      mode,
      failOn,
      exitCode: lists.errors.length > 0 ? 2 : failing > 0 || wouldChange ? 1 : 0,
      ...lists,
      packages: this.#summarisePackages(lists),
      summary: { ...this.#totals, ...countsOf(lists, this.#totals), failing },
    };
  }

  /** A tool that several packages serve is counted in one of them. */
  #summarisePackages(merged: Lists): PackageSummary[] {
    const [tools, findings, fixed] = [byPackage(merged.tools), byPackage(merged.findings), byPackage(merged.fixed)];
    return this.#packages.flatMap(({ lists, entry }) => {
      const { name, path } = entry;
      const own = {
        ...lists,
        tools: tools.get(path) ?? [],
        findings: findings.get(path) ?? [],
        fixed: fixed.get(path) ?? [],
      };
      return Object.values(own).some((list) => list.length > 0) ? [{ name, path, ...countsOf(own, entry) }] : [];
    });
  }

  /** A thread takes its packages in order, so the first of the whole run are among its own first. */
  #firstOfEachRule(findings: ReportedFinding[]): ReportedFinding[] {
    return withoutCovered(findings).filter(({ rule, severity }) => {
      const earlier = this.#framed.get(rule + severity) ?? 0;
      this.#framed.set(rule + severity, earlier + 1);
      return earlier < FRAMED_PER_RULE;
    });
  }

  /** Not a spread: on Node 20, each key that is added to a spread copy makes a new hidden class. */
  #relative<T extends { file: string; via?: Location }>(item: T): T {
    const file = this.#paths.get(item.file) ?? this.#paths.set(item.file, relativePath(this.cwd, item.file));
    const copy = Object.assign({}, item);
    copy.file = file;
    if (item.via) copy.via = this.#relative(item.via);
    return copy;
  }
}

/** Findings come sorted by file, so only the last one's lines are kept. */
function linesReader(read: ReadText): (file: string) => string[] | undefined {
  let last: { file: string; lines: string[] | undefined } | undefined;
  return (file) => {
    if (last?.file !== file) {
      const text = read(file);
      last = { file, lines: text === "" ? undefined : splitLines(text) };
    }
    return last.lines;
  };
}

function countsOf(lists: Lists, { suppressed, baselined, skipped }: Hidden): Counts {
  const { tools, findings } = lists;
  const tally = <T>(items: T[], key: keyof T, value: unknown): number =>
    items.filter((item) => item[key] === value).length;
  const toolsWith = (rule: RuleId): number =>
    new Set(findings.filter((item) => item.rule === rule).map((item) => `${item.package}\0${item.tool}`)).size;
  const [enforced, strict] = [tally(tools, "status", "enforced"), tally(tools, "strict", true)];
  return {
    tools: tools.length,
    enforced,
    strict,
    open: enforced - strict,
    unenforced: tally(tools, "status", "unenforced"),
    unresolved: tally(tools, "status", "unresolved"),
    findings: findings.length,
    bySeverity: {
      critical: tally(findings, "severity", "critical"),
      high: tally(findings, "severity", "high"),
      medium: tally(findings, "severity", "medium"),
      low: tally(findings, "severity", "low"),
    },
    fixable: tally(findings, "fixable", true),
    unsafeFixable: findings.filter(({ fixable, unsafeFix }) => !fixable && unsafeFix).length,
    fixed: lists.fixed.length,
    filesChanged: lists.changes.length,
    suppressed,
    baselined,
    skipped,
    errors: lists.errors.length,
    stringsWithoutEnum: tally(findings, "rule", "missing-enum"),
    toolsWithoutRequired: toolsWith("missing-required"),
    overclaimingDescriptions: tally(findings, "rule", "overclaiming-description"),
  };
}
