import { brief, safeJson } from "../report/safe-text.js";
import { renderTraceText } from "../report/trace-text.js";
import { describeError } from "../report/wording.js";
import type { RunOptions } from "../run/options.js";
import { trace } from "../run/trace.js";
import { createProgressBar } from "./progress-bar.js";
import { assertCanWrite, print, usesColor, writeResult, type Terminal } from "./streams.js";

export interface TraceFlags extends RunOptions {
  format: "text" | "json";
  output?: string;
  verbose?: boolean;
}

export async function traceCommand(name: string, flags: TraceFlags, terminal: Terminal): Promise<number> {
  const { cwd, env, stdout, stderr } = terminal;
  const { format, output, verbose } = flags;
  assertCanWrite(terminal, output);
  const progress = createProgressBar(terminal);
  const report = await trace(name, { ...flags, cwd, onProgress: progress.update }).finally(progress.clear);
  for (const error of report.errors) await print(stderr, `error: ${brief(describeError(error), 2000)}\n`);

  const color = output === undefined && usesColor(stdout, env);
  const result = format === "json" ? `${safeJson(report)}\n` : renderTraceText(report, { color, verbose });
  await writeResult(terminal, output, result);
  return report.exitCode;
}
