import type { RuleId, Severity } from "../rules/catalogue.js";

/** Lines and columns count from 1. Paths are absolute until a report is built. */
export interface Location {
  file: string;
  line: number;
  column: number;
}

export interface Finding extends Location {
  rule: RuleId;
  severity: Severity;
  /** The tool's name, or null for a finding that belongs to no single tool. */
  tool: string | null;
  /** What is wrong here. It holds no line numbers, so it survives moved code. */
  message: string;
  /** What to do by hand, or why `fix` cannot. */
  advice?: string;
  /** Whether a plain `fix` closes it. */
  fixable: boolean;
  /** Set where only `fix --unsafe` closes it. */
  unsafeFix?: boolean;
  /** The rule of another finding on this tool whose fix closes this one too. The text report lists that one alone. */
  coveredBy?: RuleId;
  /** The argument concerned, such as `filter.owner_id`. */
  field?: string;
}

export type ToolStatus = "enforced" | "unenforced" | "unresolved";

export interface ToolReport extends Location {
  name: string;
  framework: string;
  /** `enforced` means that all it advertises is checked on every path before any use, by a check that was read. */
  status: ToolStatus;
  /** Whether it is enforced and the hardening holds too: no open object, loose ID or the like. */
  strict: boolean;
}

/** A file that could not be read, parsed or written. Any of these makes the exit code 2. */
export interface FileError {
  file: string;
  line?: number;
  message: string;
}

/** Something that a fix now refuses on evidence that only the maintainer can confirm. */
export interface ReviewNote extends Location {
  tool: string;
  message: string;
}

export interface Audit {
  tools: ToolReport[];
  findings: Finding[];
  errors: FileError[];
  /** The selected files whose text holds "toolstrict-ignore", so that no other need be read for suppressions. */
  files: string[];
}
