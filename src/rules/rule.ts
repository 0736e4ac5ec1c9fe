import type { TextEdit } from "../model/change.js";
import type { Config } from "../model/settings.js";
import type { Site, Tool } from "../model/site.js";
import type { At } from "../syntax/parse.js";
import type { Project } from "../syntax/project.js";
import type { RuleId, Severity } from "./catalogue.js";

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

export interface Rule {
  id: RuleId;
  checkTool?(tool: Tool, context: RuleContext): Issue[];
  checkSite?(context: RuleContext): Issue[];
}
