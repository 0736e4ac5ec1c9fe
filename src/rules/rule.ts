import type { FileError, Severity } from "../model/audit.js";
import type { TextEdit } from "../model/change.js";
import type { Config } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import type { At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import type { RuleId } from "../model/rule-ids.js";

/**
 * Fixing goes in passes, each on a fresh analysis: first every `edits` that overlaps no other, then `enforce`.
 * So a fix that changes the advertised schema needs to do no more: the Zod follows from it.
 */
export interface Fix {
  edits?: TextEdit[];
  /** Has the site enforce the tool's schema, or bring its guard up to date. */
  enforce?: boolean;
  unsafe?: boolean;
  /** A use of an import that the edits take away. The import goes with the last one. */
  frees?: At;
  /** What the maintainer should check before merging. */
  review?: string;
}

export interface Issue {
  at: At;
  message: string;
  advice?: string;
  field?: string;
  /** Where it differs from the rule's own. */
  severity?: Severity;
  coveredBy?: RuleId;
  fix?: Fix;
  /** For an issue of a site: the name that it is about, if any. */
  tool?: string;
}

export interface RuleContext {
  site: Site;
  config: Config;
  project: Project;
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
  /** For a file that is past the limits of the analysis. */
  checkUnread?(file: FileError): Pick<Issue, "message" | "advice">;
  checkTool?(tool: Tool, context: RuleContext): Issue[];
  checkSite?(context: RuleContext): Issue[];
}
