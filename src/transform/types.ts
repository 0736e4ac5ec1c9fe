import type { RuleId } from "../model/rule-ids.js";

/** The part of jscodeshift's convention that we use. It is spelt out so that a consumer needs no types for that. */
export type Transform = (
  fileInfo: { path: string; source: string },
  api?: { report?(message: string): void },
) => Promise<string>;

export interface Job {
  file: string;
  source: string;
  rules: RuleId[] | "all";
}

export interface Transformed {
  source: string;
  reports: string[];
}

export type Answer = Transformed | { error: string };
