import type { FileError, Severity } from "../model/audit.js";
import type { Issue } from "../model/issue.js";
import type { GuardStanding } from "../model/server.js";
import type { Config } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import type { RuleId } from "../model/rule-ids.js";

export interface RuleContext {
  site: Site;
  config: Config;
  /** All tools of the package. */
  tools: Tool[];
}

export interface RuleInfo {
  severity: Severity;
  /** The rule's code in SkillAudit's catalogue, accepted wherever its id is. */
  code?: string;
  /** Why a finding matters, in one sentence. */
  why: string;
}

export interface Rule extends RuleInfo {
  id: RuleId;
  /** For the table in docs/rules.md. */
  fix?: { does: string; safety: string };
  /** What a finding means for its tool. A rule lowers one where the handler or the schema already refuses the input. */
  leavesTool?: "unenforced" | "not-strict" | "not-strict-unless-low";
  /** Set where a finding says that nothing checks the tool's calls, to how its fix has them checked. */
  enforcesBy?: "guard" | "registration";
  /** Why `--enforce auto` guards a server's connection for a finding that its source cannot be rid of, as a clause. */
  callsForGuard?: string;
  /** Whether it tells what a handler does with an argument, which a tool that the SDK cannot run is never given. */
  followsArguments?: boolean;
  /** Whether its fix closes objects. For a raw shape that takes a change to the call, or to the server. */
  closesObjects?: boolean;
  /** Whether the fix for one tool also closes the findings of others at the same place. */
  sharesFixes?: boolean;
  /** Whether code of an earlier version is brought up to date wherever this rule is fixed. */
  migrates?: boolean;
  /** For a guard at a server's connection. */
  checkGuard?(standing: GuardStanding): Issue[];
  /** For a file that is past the limits of the analysis. */
  checkUnread?(file: FileError): Pick<Issue, "message" | "advice">;
  checkTool?(tool: Tool, context: RuleContext): Issue[];
  checkSite?(context: RuleContext): Issue[];
}
