import type { RuleId } from "./rule-ids.js";
import type { Location } from "../syntax/parse.js";
import type { FileError } from "../workspace/types.js";
import type { Explanation } from "./explanation.js";

export type { FileError, Location };

export type Severity = "critical" | "high" | "medium" | "low";

/** What tells whether two tools of one name are the same real tool. It is left out of a report. */
export interface ToolIdentity {
  /** Where its name is written. */
  nameAt: string;
  /** The names of its fields, where its schema is known. */
  fields?: string[];
  /** Where those are written. */
  fieldsAt?: string;
  description: string;
  /** A digest of its schema, where its package has another tool of its name. */
  schema?: string;
  language: "ts" | "js" | "json";
}

export interface Placed extends Location {
  /** For what is shown at its tool's definition: the loop, wrapper or import where it was found. */
  via?: Location;
  identity?: ToolIdentity;
}

export interface Finding extends Placed {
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

/** The finding at each place where a comment suppresses it. */
export const atEachPlace = (finding: Finding): Finding[] =>
  finding.via ? [finding, { ...finding, ...finding.via }] : [finding];

export type ToolStatus = "enforced" | "unenforced" | "unresolved";

export interface ToolReport extends Placed {
  name: string;
  framework: string;
  /** `enforced` means that all it advertises is checked on every path before any use, by a check that was read. */
  status: ToolStatus;
  /** Whether it is enforced and the hardening holds too: no open object, loose ID or the like. */
  strict: boolean;
}

/** Something that a fix now refuses on evidence that only the maintainer can confirm. */
export interface ReviewNote extends Location {
  tool: string;
  message: string;
}

/** An MCP server, at the place where it is made. */
export interface ServerReport extends Location {
  /** Where its calls are checked, or will be once `fix` has run. */
  enforce: "source" | "connection";
  /** Why there, as a clause. */
  reason: string;
  /** What the guard at its connection does. A `broken` one is gone or was edited. */
  guard: "none" | "refusing" | "observing" | "broken";
  /** Whether it has tools that the report cannot list. A guard that is `refusing` checks those too. */
  hasUnreadTools: boolean;
}

export interface Audit {
  tools: ToolReport[];
  servers: ServerReport[];
  findings: Finding[];
  errors: FileError[];
  /** The selected files whose text holds "toolstrict-ignore", so that no other need be read for suppressions. */
  files: string[];
  /** The same for files of other packages, where this one's tools are defined. */
  siblingFiles?: string[];
  /** Of the tools that `trace` asked about. */
  explanations?: Explanation[];
}
