import type { FileError } from "../model/audit.js";
import { type Format, renderReport } from "../report/render.js";
import { brief, visible } from "../report/safe-text.js";
import { type TextOptions, renderText, renderTextSummary } from "../report/text.js";
import type { Report } from "../report/types.js";
import { describeError } from "../report/wording.js";
import type { CheckOptions, FixOptions } from "../run/options.js";
import { createProgressBar } from "./progress-bar.js";
import { assertCanWrite, print, usesColor, writeResult, type Output, type Terminal } from "./streams.js";

export interface RunFlags extends CheckOptions, FixOptions {
  format: Format;
  output?: string;
  verbose?: boolean;
}

/** `check` and `fix`. Results go to stdout or `--output`; all else goes to stderr. */
export async function runCommand(command: "check" | "fix", flags: RunFlags, terminal: Terminal): Promise<number> {
  const { env, stdout, stderr } = terminal;
  const { format, output, verbose } = flags;
  assertCanWrite(terminal, output);
  const printsPatch = Boolean(flags.dryRun) && format === "text";
  const report = await run(command, flags, terminal, printsPatch && output === undefined);

  const scope = scopeOf({ ...flags, baseline: report.updatedBaseline ?? flags.baseline });
  const style = (stream?: Output): TextOptions => ({ color: stream && usesColor(stream, env), verbose, scope });
  for (const error of report.errors) await print(stderr, showError("error", error));
  for (const warning of report.warnings) await print(stderr, showError("warning", warning));

  const result = printsPatch
    ? (report.patch ?? "")
    : await renderReport(report, format, style(output === undefined ? stdout : undefined));
  await writeResult(terminal, output, result);

  if (printsPatch) await print(stderr, renderText(report, style(stderr)));
  else if (output !== undefined) await print(stderr, renderTextSummary(report, style(stderr)));
  return report.exitCode;
}

function showError(label: string, error: FileError): string {
  const quoted = (error.output ?? []).map((line) => `  │ ${brief(line.replaceAll("\t", "  "), 300)}\n`);
  return `${label}: ${brief(describeError(error), 2000)}\n${quoted.join("")}`;
}

async function run(command: "check" | "fix", flags: RunFlags, terminal: Terminal, streams: boolean): Promise<Report> {
  const progress = createProgressBar(terminal);
  const printPatch = (patch: string): Promise<void> => {
    progress.clear();
    // On a terminal the patch is for reading, and an escape in the source must not act. Elsewhere every byte counts.
    const shown = terminal.stdout.isTTY ? patch.replace(/[^\t\n\r]+|\r(?!\n)/g, visible) : patch;
    return print(terminal.stdout, shown);
  };
  const options: RunFlags = {
    ...flags,
    cwd: terminal.cwd,
    excerpts: flags.format === "text" ? flags.verbose || "first" : flags.format === "html",
    hunks: flags.format === "html",
    onProgress: progress.update,
    onPatch: streams ? printPatch : undefined,
  };
  try {
    if (command === "check") return await (await import("../run/check.js")).check(options);
    return await (await import("../run/fix.js")).fix(options);
  } finally {
    progress.clear();
  }
}

/** The paths and choices of this run, so that a suggested command covers the same code. */
function scopeOf(flags: RunFlags): string {
  const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const options = (["filter", "exclude", "since", "only", "skip", "config", "baseline"] as const).flatMap((name) =>
    [flags[name] ?? []].flat().flatMap((value) => [`--${name}`, value]),
  );
  const paths = (flags.paths ?? []).filter((path, _, all) => path !== "." || all.length > 1);
  const words = [...paths, ...options, ...(flags.includeTests ? ["--include-tests"] : [])].map(quote).join(" ");
  return [words.length > 200 ? "<the same arguments>" : words, flags.unsafe && "--unsafe"].filter(Boolean).join(" ");
}
