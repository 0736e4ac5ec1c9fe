import { brief } from "../report/safe-text.js";
import { verify } from "../run/verify.js";
import { type VerifyFormat, renderVerifyReport } from "../verify/report/render.js";
import { summarySentences } from "../verify/report/wording.js";
import { ServerError } from "../verify/server/start-error.js";
import type { VerifyOptions } from "../verify/types.js";
import { UsageError } from "../workspace/usage-error.js";
import { createProgressBar } from "./progress-bar.js";
import { assertCanWrite, print, usesColor, writeResult, type Terminal } from "./streams.js";

export interface VerifyFlags extends Omit<VerifyOptions, "command" | "env" | "skipTools"> {
  env?: string[];
  skipTool?: string[];
  format: VerifyFormat;
  output?: string;
  verbose?: boolean;
}

export async function verifyCommand(command: string[], flags: VerifyFlags, terminal: Terminal): Promise<number> {
  const { cwd, stdout, stderr } = terminal;
  const { format, output, save, verbose, skipTool: skipTools } = flags;
  for (const file of [output, save]) assertCanWrite(terminal, file);
  const env = Object.fromEntries((flags.env ?? []).map((setting) => variable(setting, terminal.env)));
  const progress = createProgressBar(terminal);
  try {
    const options = { ...flags, command, cwd, env, skipTools, onProgress: progress.update };
    const report = await verify(options).finally(progress.clear);
    const color = output === undefined && usesColor(stdout, terminal.env);
    await writeResult(terminal, output, renderVerifyReport(report, format, { color, verbose }));
    if (output !== undefined) await print(stderr, `${summarySentences(report).join(" ")}\n`);
    return report.exitCode;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    await print(stderr, `error: ${[error.message, ...error.details].map((line) => brief(line)).join("\n")}\n`);
    return 2;
  }
}

/** `NAME=VALUE`, or `NAME` for the value that it has here. */
function variable(setting: string, own: Terminal["env"]): [string, string] {
  const [name = "", value = own[name]] = setting.split(/=(.*)/s);
  if (name === "") throw new UsageError("--env takes NAME=VALUE.");
  if (value === undefined) throw new UsageError(`--env ${name}: it is not set here. Write --env ${name}=VALUE.`);
  return [name, value];
}
