import type { FileError, Finding, Location, ToolReport } from "../model/audit.js";
import type { Explanation } from "../model/explanation.js";

export interface TracedFinding
  extends Location, Pick<Finding, "rule" | "severity" | "message" | "advice" | "fixable" | "unsafeFix"> {
  /** Why `check` does not show it. */
  hidden?: "skipped" | "suppressed" | "baselined";
}

/** One place that serves a tool or holds a copy of it. */
export interface TracedSite
  extends
    Location,
    Pick<ToolReport, "framework" | "status" | "strict">,
    Omit<Explanation, "tool" | "site" | "findings"> {
  findings: TracedFinding[];
}

export interface TracedTool extends Location, Pick<ToolReport, "name" | "status" | "strict"> {
  package: string;
  sites: TracedSite[];
}

/** All paths are relative to the working directory, with forward slashes. */
export interface TraceReport {
  version: 1;
  /** 2 where a file could not be read. A status never fails the command. */
  exitCode: 0 | 2;
  tools: TracedTool[];
  errors: FileError[];
}
