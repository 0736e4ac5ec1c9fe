import { SEVERITIES } from "../config/rule-names.js";
import type { FileError } from "../model/audit.js";
import { withoutCovered } from "./findings.js";
import type { Report } from "./types.js";

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function describeError({ file, line, message }: FileError): string {
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

/** The totals as plain sentences, which hold nothing from the user's files. */
export function summarySentences(report: Report): string[] {
  const { summary } = report;
  const aside = [
    summary.suppressed > 0 && `${summary.suppressed} suppressed by comments`,
    summary.baselined > 0 && `${summary.baselined} in the baseline`,
  ].filter(Boolean);
  const leftOut = [
    summary.testsLeftOut > 0 && count(summary.testsLeftOut, "test file"),
    summary.generatedLeftOut > 0 && count(summary.generatedLeftOut, "generated file"),
  ].filter(Boolean);
  return [
    report.mode !== "check" && changeSentence(report),
    coverageSentence(report),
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
  return mode === "fix" ? `Fixed ${fixed} by changing ${changed}.` : `Would fix ${fixed} by changing ${changed}.`;
}

function coverageSentence({ mode, summary }: Report): string {
  if (summary.tools === 0) return `No tools found in ${count(summary.files, "file")}.`;
  const verb = mode === "dry-run" ? "would be enforced" : "enforced";
  const unresolved = summary.unresolved > 0 ? `, ${summary.unresolved} unresolved` : "";
  return `${summary.enforced} of ${count(summary.tools, "tool")} ${verb}${unresolved}.`;
}

function findingsSentence({ mode, findings, summary }: Report): string {
  const left = { check: "", fix: " left", "dry-run": " would be left" }[mode];
  if (summary.findings === 0) return `No findings${left}.`;
  const levels = SEVERITIES.filter((level) => summary.bySeverity[level] > 0);
  const folded = findings.length - withoutCovered(findings).length;
  return (
    `${count(summary.findings, "finding")}${left}: ` +
    `${levels.map((level) => `${summary.bySeverity[level]} ${level}`).join(", ")}` +
    `${folded > 0 ? ` (${folded} folded into the finding whose fix closes ${folded === 1 ? "it" : "them"})` : ""}.`
  );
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
  return worst ? `Run \`toolstrict explain ${worst.rule}\` to see how to close it by hand.` : "Nothing to do.";
}
