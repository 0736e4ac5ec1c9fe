import type { ToolStatus } from "../model/audit.js";
import type { JsonObject } from "../schema/types.js";

export interface VerifyOptions {
  /** The server's command, such as `["node", "dist/index.js"]`. */
  command: string[];
  /** What the command and the files are relative to. The default is the process's working directory. */
  cwd?: string;
  /** The server's whole environment. */
  env?: Record<string, string>;
  /** A file in which to record the tools, the good calls and what each did. */
  save?: string;
  /** Such a file, whose good calls must still do the same. */
  against?: string;
  /** Recorded calls, as JSON Lines, which must go on working. */
  calls?: string;
  /** Tools not to call. */
  skipTools?: string[];
  /** A regular expression for answers that are errors though they lack `isError`. */
  errorPattern?: string;
  /** How many seconds to wait for an answer. The default is 10. */
  timeout?: number;
  /** False leaves out the comparison with the report of `check`. */
  check?: boolean;
  /** A config file to use in place of those that would be found. */
  config?: string;
  /** Called before each call, with the name of its tool. */
  onProgress?(progress: { done: number; total: number; current: string }): void;
}

export interface ToolCall {
  name: string;
  arguments: JsonObject;
}

/** What one call did. It holds no value of the environment. */
export interface CallOutcome {
  ending: "result" | "error" | "hung" | "died";
  /** The answer or, where there was none, what the server wrote to stderr. */
  text: string;
  /** What went out: requests, connections, look-ups, writes and processes. */
  effects: string[];
}

export type BadCallKind =
  | "wrong-type"
  | "missing-key"
  | "enum"
  | "bound"
  | "pattern"
  | "format"
  | "unknown-key"
  | "hostile-id"
  | "prototype-key";

export interface BadCall extends ToolCall {
  kind: BadCallKind;
  /** Where it is bad, such as `filter.tags[0]`. */
  field: string;
}

export interface BadCallFailure extends BadCall {
  problem: "accepted" | "acted" | "crashed" | "unproven" | "hung" | "died";
  outcome: CallOutcome;
}

export interface GoodCallFailure extends ToolCall {
  problem: "changed" | "refused";
  /** The line of the `calls` file that it comes from. */
  line?: number;
  outcome: CallOutcome;
  /** Of a call that changed. */
  before?: CallOutcome;
}

export interface VerifiedTool {
  name: string;
  /** Whether it was called, and refused every bad call. */
  protected: boolean;
  /** Why it got no bad calls. */
  untested?: string;
  /** `omitted` counts those past the limit for one tool. */
  badCalls: { made: number; refused: number; omitted: number };
  /** `compared` counts those that the saved file has, and `kept` those of them that do the same. */
  goodCalls: { made: number; compared: number; kept: number };
  notRefused: BadCallFailure[];
  broken: GoodCallFailure[];
  /** What `check` says of it. */
  check?: { status: ToolStatus; strict: boolean };
}

/** Fields are named as in `create_issue: labels[].name`. */
export interface ListChanges {
  toolsAdded: string[];
  toolsRemoved: string[];
  fieldsAdded: string[];
  fieldsRemoved: string[];
  newlyRequired: string[];
  /** Fields whose keywords differ, as in `get_issue: id (+pattern, -format, ~maxLength)`. */
  fieldsChanged: string[];
  bytes: { before: number; after: number };
}

/** Where the running server contradicts the report of `check`. */
export interface Disagreement {
  tool: string;
  kind: "unknown-to-check" | "not-enforced" | "not-strict";
}

export interface VerifySummary {
  tools: number;
  protected: number;
  /** Tools that `skipTools` names. They are not protected, and do not change the exit code. */
  skipped: number;
  badCalls: number;
  refused: number;
  goodCalls: number;
  compared: number;
  kept: number;
  broken: number;
  /** How many tools the saved run found protected. */
  protectedBefore?: number;
}

export interface VerifyReport {
  version: 1;
  exitCode: 0 | 1;
  tools: VerifiedTool[];
  listChanges?: ListChanges;
  disagreements: Disagreement[];
  warnings: string[];
  summary: VerifySummary;
  /** The file that this run wrote. */
  saved?: string;
}
