import { SEVERITIES } from "../config/rule-names.js";
import type { FileError } from "../model/audit.js";
import { count } from "../schema/wording.js";
import { withoutCovered } from "./findings.js";
import { hasGuardedTools, serverSentences } from "./servers.js";
import { describeStandings } from "./standing.js";
import type { Counts, Report } from "./types.js";

export function describeError({ file, line, message }: FileError): string {
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

/** The totals as plain sentences, which hold nothing from the user's files. */
export function summarySentences(report: Report): string[] {
  const { summary } = report;
  const aside = [
    summary.suppressed > 0 && `${summary.suppressed} suppressed by comments`,
    summary.baselined > 0 && `${summary.baselined} in the baseline`,
    summary.skipped > 0 && `${summary.skipped} of rules that are off`,
  ].filter(Boolean);
  const leftOut = [
    summary.testsLeftOut > 0 && count(summary.testsLeftOut, "test file"),
    summary.generatedLeftOut > 0 && count(summary.generatedLeftOut, "generated file"),
  ].filter(Boolean);
  return [
    report.mode !== "check" && changeSentence(report),
    summary.listGrowth > 0 &&
      `The tool list that clients get ${report.mode === "fix" ? "grew" : "would grow"} by about ${count(summary.listGrowth, "byte")}.`,
    coverageSentence(report),
    ...serverSentences(report),
    summary.tools > 0 &&
      `Schemas: ${count(summary.stringsWithoutEnum, "string")} without an enum, ` +
        `${count(summary.toolsWithoutRequired, "tool")} without \`required\`, ` +
        `${count(summary.overclaimingDescriptions, "over-claiming description")}.`,
    findingsSentence(report),
    aside.length > 0 && `Not shown: ${aside.join(", ")}.`,
    leftOut.length > 0 && `Left out: ${leftOut.join(", ")} (see \`--include-tests\`).`,
    summary.errors > 0 && `${count(summary.errors, "error")} left this report incomplete.`,
  ].filter((sentence) => sentence !== false);
}

function changeSentence({ mode, summary }: Report): string {
  if (summary.filesChanged === 0) return mode === "fix" ? "No file was changed." : "No file would change.";
  const [fixed, changed] = [count(summary.fixed, "finding"), count(summary.filesChanged, "file")];
  if (summary.fixed === 0) return `${mode === "fix" ? "Brought" : "Would bring"} ${changed} up to date.`;
  return mode === "fix" ? `Fixed ${fixed} by changing ${changed}.` : `Would fix ${fixed} by changing ${changed}.`;
}

function coverageSentence(report: Report): string {
  const { mode, summary, findings } = report;
  const mayBeMore = findings.some(({ rule, tool }) => rule === "unresolved-tool" && tool === null);
  if (summary.tools === 0) {
    if (hasGuardedTools(report) && !mayBeMore) return "No tool can be listed from the source.";
    const doubt = mayBeMore ? ", but some code that may serve tools could not be read" : ", so nothing was checked";
    return `No tools found in ${count(summary.files, "file")}${doubt}.`;
  }
  const tools = `${count(summary.tools, "tool")}${mode === "dry-run" ? " after these changes" : ""}`;
  return `${tools}: ${describeStandings(summary)}.${mayBeMore ? " There may be more that could not be read." : ""}`;
}

const hiddenFindings = ({ suppressed, baselined, skipped }: Counts): number => suppressed + baselined + skipped;

/** "No findings" is a promise: there are tools, all of them are strict, and nothing was hidden or unread. */
export const isClean = ({ summary }: Report): boolean =>
  summary.tools > 0 &&
  summary.strict === summary.tools &&
  summary.findings + hiddenFindings(summary) + summary.errors === 0;

function whyNothingIsShown({ summary }: Report): string | false {
  if (summary.tools === 0) return false;
  if (hiddenFindings(summary) > 0) return `Nothing to show, as every finding is hidden.`;
  if (summary.errors > 0) return "Nothing was found in the files that could be read.";
  const loose = summary.tools - summary.strict;
  return `No rule has anything to report, but ${count(loose, "tool is", "tools are")} not strict.`;
}

function findingsSentence(report: Report): string | false {
  const { mode, findings, summary } = report;
  const left = { check: "", fix: " left", "dry-run": " would be left" }[mode];
  if (isClean(report)) return `No findings${left}.`;
  if (summary.findings === 0) return whyNothingIsShown(report);
  const levels = SEVERITIES.filter((level) => summary.bySeverity[level] > 0);
  const folded = findings.length - withoutCovered(findings).length;
  return (
    `${count(summary.findings, "finding")}${left}: ` +
    `${levels.map((level) => `${summary.bySeverity[level]} ${level}`).join(", ")}` +
    `${folded > 0 ? ` (${folded} folded into the finding whose fix closes ${folded === 1 ? "it" : "them"})` : ""}.`
  );
}

/** Points to `trace` with the tool that is worst off. A dry run's statuses are not those of the code on disk. */
export function traceHint({ mode, tools }: Report, scope = ""): string | undefined {
  const tool =
    tools.find(({ status }) => status === "unresolved") ??
    tools.find(({ status }) => status === "unenforced") ??
    tools.find(({ strict }) => !strict);
  if (!tool || mode === "dry-run") return undefined;
  const name = /^\w[\w.:/-]{0,79}$/.test(tool.name) ? tool.name : "<tool>";
  const command = ["toolstrict trace", name, scope.replace(/ ?--unsafe$/, "")].filter(Boolean).join(" ");
  return `To see why a tool has its status, run \`${command}\`.`;
}

/** What to run next. `scope` holds the run's own paths and choices, as they would be typed after a command. */
export function nextCommand(report: Report, scope = ""): string {
  const { mode, summary, install, findings } = report;
  const command = (words: string): string => `\`toolstrict ${words}${scope && ` ${scope}`}\``;
  if (summary.errors > 0) return `Mend the ${summary.errors === 1 ? "error" : "errors"}, then run this command again.`;
  if (report.updatedBaseline) return `Commit the baseline, and run ${command("check")} in CI.`;
  if (mode === "dry-run" && summary.filesChanged > 0) return `Run ${command("fix")} to make these changes.`;
  if (mode === "fix" && summary.filesChanged > 0) {
    const commands = new Set(install.map((step) => step.command));
    if (report.servers.some(({ guard }) => guard === "observing")) {
      const first = commands.size > 0 ? "Install the new dependency, deploy" : "Deploy";
      return `${first}, and read the \`would-refuse\` lines on stderr. Then ${command("fix")} turns refusal on.`;
    }
    if (commands.size === 0) return "Read the diff, then run your tests.";
    const steps = commands.size === 1 ? `\`${[...commands][0]}\`` : "the install commands above";
    return `Run ${steps}, then read the diff and run your tests.`;
  }
  if (mode === "check" && summary.fixable > 0) {
    return `Run ${command("fix")} to close ${count(summary.fixable, "finding")}; add --dry-run to see the patch first.`;
  }
  if (summary.unsafeFixable > 0 && !scope.endsWith("--unsafe")) {
    return `Run ${command("fix --unsafe --dry-run")} to see fixes for ${count(summary.unsafeFixable, "finding")} that need your judgement.`;
  }
  const worst = SEVERITIES.map((level) => findings.find(({ severity }) => severity === level)).find(Boolean);
  if (worst) return `Run \`toolstrict explain ${worst.rule}\` to see how to close it by hand.`;
  if (summary.tools === 0 && !hasGuardedTools(report))
    return "If there are tools here, run toolstrict on the folder that holds their source.";
  return isClean(report) ? "Nothing to do." : "Nothing new to do.";
}
