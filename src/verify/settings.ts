import { UsageError } from "../workspace/usage-error.js";
import type { NodeCommand } from "./sandbox/command.js";
import { Secrets } from "./secrets.js";
import type { ServerSettings } from "./server/session.js";
import type { VerifyOptions } from "./types.js";

const LONGEST_TIMEOUT = 3600;
/** Each would run code in the server before it is contained. */
const REFUSED_VARIABLES = /^(?:NODE_OPTIONS|LD_PRELOAD|DYLD_INSERT_LIBRARIES)$/i;

export function serverSettings(
  { env = {}, timeout = 10, errorPattern }: VerifyOptions,
  command: NodeCommand,
  project: string,
  warn: (message: string) => void,
): ServerSettings {
  if (!(timeout > 0 && timeout <= LONGEST_TIMEOUT)) {
    throw new UsageError(`--timeout takes a number of seconds, up to ${LONGEST_TIMEOUT}.`);
  }
  const refused = Object.keys(env).find((name) => REFUSED_VARIABLES.test(name));
  if (refused) throw new UsageError(`--env ${refused} could undo the containment. Put Node's flags in the command.`);
  const secrets = new Secrets();
  secrets.add(env);
  return { command, project, env, secrets, warn, timeoutMs: timeout * 1000, errorPattern: compile(errorPattern) };
}

function compile(pattern: string | undefined): RegExp | undefined {
  try {
    return pattern === undefined ? undefined : new RegExp(pattern);
  } catch (error) {
    throw new UsageError(`--error-pattern: ${(error as Error).message}`);
  }
}
