import type { Audit, Finding, ReviewNote } from "../model/audit.js";
import type { FileChange } from "../model/change.js";

/** What fixing one package would do. Nothing has been written. */
export interface PackagePlan {
  before: Audit;
  /** The audit of the changed text. */
  after: Audit;
  /** The findings of `before` that the changes close. */
  fixed: Finding[];
  /** These go together or not at all. */
  changes: FileChange[];
  review: ReviewNote[];
  /** The command that installs what the changes add to the manifest. */
  install?: string;
}
