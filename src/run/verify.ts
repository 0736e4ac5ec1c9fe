import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createConfigLoader } from "../config/load-config.js";
import { describeError } from "../report/wording.js";
import { assessTools, caveatsOf, summarise } from "../verify/assess.js";
import { callPolicy } from "../verify/calls/policy.js";
import { readRecordedCalls } from "../verify/calls/recorded.js";
import { holdToAccount } from "../verify/disagreements.js";
import { listChanges } from "../verify/list-changes.js";
import { readCommand } from "../verify/sandbox/command.js";
import { readSavedRun, withSecrets, writeSavedRun } from "../verify/saved-run.js";
import { serverSettings } from "../verify/settings.js";
import type { Disagreement, VerifiedTool, VerifyOptions, VerifyReport } from "../verify/types.js";
import { ancestors, realPath } from "../workspace/paths.js";
import { UsageError } from "../workspace/usage-error.js";
import { check } from "./check.js";
import { workingDirectory } from "./run.js";

/** Starts a server where it can do no harm, and calls its tools. Rejects with a `ServerError` if it does not start. */
export async function verify(options: VerifyOptions): Promise<VerifyReport> {
  const { save, against, calls, skipTools = [], onProgress } = options;
  const cwd = workingDirectory(options);
  const command = readCommand(options.command, cwd);
  const home = ancestors(realPath(command.script)).find((folder) => existsSync(join(folder, "package.json")));
  const root = home ?? dirname(command.script);
  const { config } = createConfigLoader(cwd, options.config)(root);
  const earlier = against === undefined ? undefined : readSavedRun(resolve(cwd, against), against);
  const warnings = new Set<string>();
  const settings = serverSettings(options, command, cwd, (message) => warnings.add(message));
  const { secrets } = settings;

  // The SDK takes a while to load, which a program that imports only `check` is spared.
  const { runTrial } = await import("../verify/trial.js");
  const trial = await runTrial(settings, {
    recorded: calls === undefined ? [] : readRecordedCalls(resolve(cwd, calls), calls),
    skipTools,
    repeats: save !== undefined || against !== undefined,
    policyOf: (tool) => callPolicy(tool, config),
    savedRun: () => earlier && withSecrets(earlier, secrets, against!),
    onProgress,
  });
  const tools = assessTools(trial);
  const summary = summarise(tools, trial);
  if (save !== undefined) {
    const run = { protected: summary.protected, tools: trial.listed, calls: trial.good };
    writeSavedRun(resolve(cwd, save), save, run, secrets);
  }

  const listed = tools.filter(({ name }) => trial.derived.has(name));
  const disagreements = options.check === false ? [] : await compareWithCheck(listed, root, options, warnings);
  const holds = summary.protected + summary.skipped === summary.tools && summary.broken === 0;
  return {
    version: 1,
    exitCode: holds ? 0 : 1,
    tools,
    ...(trial.saved && { listChanges: listChanges(trial.saved.tools, trial.listed) }),
    disagreements,
    warnings: [...warnings, ...caveatsOf(tools, trial)],
    summary,
    ...(save !== undefined && { saved: save }),
  };
}

async function compareWithCheck(
  tools: VerifiedTool[],
  root: string,
  { cwd, config }: VerifyOptions,
  warnings: Set<string>,
): Promise<Disagreement[]> {
  try {
    const report = await check({ cwd, config, paths: [root] });
    for (const error of report.errors.slice(0, 3)) warnings.add(`check could not read ${describeError(error)}`);
    return holdToAccount(tools, report.tools);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    warnings.add(`Nothing was compared with check: ${error.message}`);
    return [];
  }
}
