import type { Hunk } from "../write/patch.js";
import type { FileError, Finding, Location, ReviewNote, ServerReport, Severity, ToolReport } from "../model/audit.js";

export type Mode = "check" | "fix" | "dry-run";
export type FailOn = Severity | "none";

/** A few lines of source round a finding, cut to a readable width. */
export interface Excerpt {
  firstLine: number;
  lines: string[];
  /** Where the finding starts in its line of `lines`, counted from 0. */
  caret: number;
}

/** The folder of the package that an item belongs to, as in `Report.packages`. */
interface InPackage {
  package: string;
}

export interface ReportedTool extends Omit<ToolReport, "identity">, InPackage {
  /** The other places that serve this tool or hold a copy of it. `status` is the worst of those that serve it. */
  alsoAt?: (Location & Pick<ToolReport, "framework" | "status">)[];
}

export interface ReportedFinding extends Omit<Finding, "identity">, InPackage {
  /** Where other copies of its tool have the same finding. */
  alsoAt?: Location[];
  /** The rule's SkillAudit code, where it has one. */
  code?: string;
  excerpt?: Excerpt;
}

export interface ReportedChange extends InPackage {
  file: string;
  created: boolean;
  hunks?: Hunk[];
}

export interface Counts {
  tools: number;
  /** The sum of `strict` and `open`. */
  enforced: number;
  strict: number;
  /** Validated but open: enforced, without all of the hardening. */
  open: number;
  unenforced: number;
  unresolved: number;
  findings: number;
  bySeverity: Record<Severity, number>;
  /** Findings that a plain `fix` closes. */
  fixable: number;
  /** Findings that only `fix --unsafe` closes. */
  unsafeFixable: number;
  fixed: number;
  filesChanged: number;
  suppressed: number;
  baselined: number;
  /** Findings of rules that `only`, `skip` or the config turned off. */
  skipped: number;
  errors: number;
  stringsWithoutEnum: number;
  toolsWithoutRequired: number;
  overclaimingDescriptions: number;
}

export interface PackageSummary extends Counts {
  name: string;
  path: string;
}

export interface Summary extends Counts {
  packages: number;
  files: number;
  /** Tests, fixtures and mocks that were not looked at. */
  testsLeftOut: number;
  /** Files marked `linguist-generated` that were not looked at. */
  generatedLeftOut: number;
  /** About how many bytes the changes add to the tool list that clients get. */
  listGrowth: number;
  /** Findings at or above `failOn`. */
  failing: number;
}

/** All paths are relative to the working directory, with forward slashes. */
export interface Report {
  version: 1;
  mode: Mode;
  failOn: FailOn;
  exitCode: 0 | 1 | 2;
  /** After `fix` or a dry run, `tools` and `findings` describe the changed code. */
  tools: ReportedTool[];
  /** The MCP servers that have tools, each with where its calls are checked and why. */
  servers: (ServerReport & InPackage)[];
  findings: ReportedFinding[];
  /** What the changes close, at the places where it was before them. */
  fixed: ReportedFinding[];
  changes: ReportedChange[];
  /** What to check before merging. */
  review: (ReviewNote & InPackage)[];
  install: ({ command: string } & InPackage)[];
  errors: FileError[];
  /** What the user should know and does not change the exit code, such as a type check that could not run. */
  warnings: FileError[];
  /** The packages that have a tool, a finding or an error. */
  packages: PackageSummary[];
  summary: Summary;
  /** The baseline file that this run wrote. */
  updatedBaseline?: string;
  /** A dry run's changes, for `git apply`. */
  patch?: string;
}
