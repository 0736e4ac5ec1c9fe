import type { Finding, Location, ToolReport } from "./audit.js";

/** One thing that the analysis saw, as a sentence. */
export interface Step extends Location {
  text: string;
}

/** Why a tool has its status at one place that serves it. */
export interface Explanation {
  tool: ToolReport;
  /** Where its calls enter. */
  site: Location;
  /** The status's cause, in a sentence. */
  reason: string;
  schema: Step[];
  /** What checks the arguments, and why a check does not count. */
  checks: Step[];
  /** Where the arguments go, in order. */
  uses: Step[];
  /** What the analysis could not read or follow. */
  unknowns: Step[];
  /** All of its findings, whatever the user has chosen to hear about. */
  findings: Finding[];
}
