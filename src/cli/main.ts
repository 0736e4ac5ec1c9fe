import { inspect } from "node:util";
import { CommanderError } from "commander";
import { JsonFileError } from "../config/json-file.js";
import { visible } from "../report/safe-text.js";
import { UsageError } from "../workspace/usage-error.js";
import { createProgram } from "./program.js";
import type { Terminal } from "./streams.js";

/** Runs the command line and gives its exit code. */
export async function main(args: string[], terminal: Terminal): Promise<number> {
  let exitCode = 0;
  try {
    await createProgram(terminal, (code) => (exitCode = code)).parseAsync(args, { from: "user" });
    return exitCode;
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? 0 : 2;
    const isUsers = thrown instanceof UsageError || thrown instanceof JsonFileError;
    const lines = isUsers ? [thrown.message] : ["toolstrict failed unexpectedly.", ...inspect(thrown).split("\n")];
    terminal.stderr.write(`error: ${lines.map(visible).join("\n")}\n`);
    return 2;
  }
}
