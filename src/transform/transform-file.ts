import { mayHoldTools } from "../frameworks/prefilter.js";
import { OPTIONAL_HARDENING } from "../facts/hardening.js";
import { createConfigLoader } from "../config/load-config.js";
import { type Finding, atEachPlace } from "../model/audit.js";
import { planPackage } from "../pipeline/plan.js";
import { brief } from "../report/safe-text.js";
import { RULE_IDS, type RuleId } from "../model/rule-ids.js";
import { Selection } from "../run/selection.js";
import { packageOfFile } from "../workspace/discover.js";
import { isJsonPath } from "../workspace/extensions.js";
import { readSource } from "../workspace/read.js";
import type { Package } from "../workspace/types.js";
import { zodInstallCommand } from "../workspace/zod.js";
import type { Job, Transformed } from "./types.js";
import { MAY_DECLARE, unreachedIn } from "./unreached.js";

/** Every transform reports these, whichever rules it fixes. */
const LEAVE_UNENFORCED: RuleId[] = ["unresolved-tool", "unvalidated-input", "ignored-schema"];
const IMPORTS_ZOD = /["']zod(?:\/\w+)?["']/;

/** Strictness and ID patterns come with a new guard, so there they belong to the rule that asks for the guard. */
const ownerOf = ({ rule, coveredBy }: Finding): RuleId =>
  (OPTIONAL_HARDENING.some((id) => id === rule) && coveredBy) || rule;

function describe({ tool, rule, message, advice, unsafeFix }: Finding): string {
  const next =
    advice ??
    `Run \`toolstrict fix${unsafeFix ? " --unsafe" : ""}\`, which applies every rule and can change other files too.`;
  return `${tool ? `${tool}: ` : ""}left alone (${rule}). ${message} ${next}`;
}

function zodReport(pkg: Package, before: string, after: string): string[] {
  if (IMPORTS_ZOD.test(before) || !IMPORTS_ZOD.test(after) || pkg.dependency("zod")?.declared) return [];
  return [`now imports zod, which must be installed: ${zodInstallCommand(pkg)}`];
}

/** Applies the safe fixes of some rules to one file's text. Other files are read and never changed. */
export async function transformFile({ file: given, source, rules }: Job): Promise<Transformed> {
  const mayHandle = !isJsonPath(given) && mayHoldTools(source);
  if (!mayHandle && !MAY_DECLARE.test(source)) return { source, reports: [] };
  const { pkg, file } = packageOfFile(given);
  const { config, isExcluded } = createConfigLoader(process.cwd())(pkg.root);
  if (isExcluded(file)) return { source, reports: [] };
  if (!mayHandle) return { source, reports: unreachedIn(pkg, file, source, new Set()).map((line) => brief(line)) };
  // The runner decodes any file as UTF-8, so writing its text back would lose bytes.
  const problem = source.includes("\uFFFD") ? readSource(file).problem : undefined;
  if (problem && problem.kind !== "unreadable") throw new Error(problem.message);

  const selection = new Selection(config, new Set(RULE_IDS));
  const isChosen = (finding: Finding): boolean => rules === "all" || rules.includes(ownerOf(finding));
  const isWanted = (finding: Finding, text: string): boolean => isChosen(finding) && selection.isWanted(finding, text);
  const plan = await planPackage(
    pkg,
    { config, unsafe: false, inline: true, isWanted },
    { given: new Map([[file, source]]) },
  );
  const [error] = plan.after.errors;
  if (error) throw new Error(error.line ? `line ${error.line}: ${error.message}` : error.message);

  const after = plan.changes.find((change) => change.file === file)?.after ?? source;
  const left = plan.after.findings.filter(
    (finding) =>
      (LEAVE_UNENFORCED.includes(finding.rule) || (isChosen(finding) && finding.severity !== "low")) &&
      ownerOf(finding) === finding.rule &&
      atEachPlace(finding).every((one) => selection.isWanted(one, one.file === file ? after : "")),
  );
  const reports = [
    ...left.map(describe),
    ...unreachedIn(pkg, file, source, new Set(plan.before.tools.map(({ name }) => name))),
    ...plan.review.map(({ tool, message }) => `${tool}: check before merging. ${message}`),
    ...zodReport(pkg, source, after),
  ];
  return { source: after, reports: reports.map((line) => brief(line)) };
}
