import { debuglog } from "node:util";
import type { Baseline } from "../config/baseline.js";
import type { Audit, FileError } from "../model/audit.js";
import type { Config } from "../model/settings.js";
import type { RuleId } from "../model/rule-ids.js";
import type { RuledOut } from "../syntax/project.js";
import { readSource } from "../workspace/read.js";
import type { Package } from "../workspace/types.js";
import { narrowToProductCode, warnOfUnread } from "./product-code.js";
import type { Outcome, Part, ReportBuilder } from "./report-builder.js";
import { type ReadText, Selection } from "./selection.js";

/** One package, with what the user has chosen for it. */
export interface Job {
  pkg: Package;
  config: Config;
  rules: ReadonlySet<RuleId>;
  baseline: Baseline | undefined;
  selection: Selection;
  ruledOut?: RuledOut;
}

export type Work = (job: Job) => Outcome | Promise<Outcome>;

/** What all jobs of a run have in common. */
export interface Run {
  work: Work;
  rules: ReadonlySet<RuleId>;
  baseline: Baseline | undefined;
  builder: ReportBuilder;
}

/** Plain data, so that it can come from another thread. */
export interface Finished {
  part: Part;
  patch?: string;
}

/** Never rejects: one package's failure stops nothing else. */
export async function runJob({ work, rules, baseline, builder }: Run, pkg: Package, config: Config): Promise<Finished> {
  try {
    const product = narrowToProductCode(pkg);
    const selection = new Selection(config, rules, baseline);
    const outcome = await work({ pkg, config, rules, baseline, selection, ruledOut: product.ruledOut });
    if (outcome.tools.length === 0) outcome.warnings = [...(outcome.warnings ?? []), ...warnOfUnread(product)];
    return { part: builder.partOf(pkg, outcome), patch: outcome.patch };
  } catch (error) {
    return { part: builder.partOf(pkg, failure(pkg, error)) };
  }
}

export function failure({ name, manifest, root }: Package, error: unknown): Outcome {
  debuglog("toolstrict")("%O", error);
  const cause = error instanceof Error ? error.message : String(error);
  return unfinished([{ file: manifest ?? root, message: `Could not finish ${name}: ${cause}` }]);
}

export function unfinished(errors: FileError[]): Outcome {
  return { tools: [], findings: [], suppressed: 0, baselined: 0, skipped: 0, read: readText, errors };
}

export function readText(file: string): string {
  return readSource(file).text;
}

export function outcomeOf(audit: Audit, selection: Selection, read: ReadText = readText): Outcome {
  return { tools: audit.tools, servers: audit.servers, errors: audit.errors, read, ...selection.apply(audit, read) };
}
