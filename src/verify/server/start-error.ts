import { UsageError } from "../../workspace/usage-error.js";

/** The server could not be started, or would not list its tools. */
export class ServerError extends UsageError {
  override name = "ServerError";

  /** `details` are lines that follow the message: the server's own words, what it tried, and what to do. */
  constructor(
    message: string,
    readonly details: string[] = [],
  ) {
    super(message);
  }
}

const SHOWN_LINES = 20;

/** The first that matches the server's words, or what it tried, is shown. */
const ADVICE: [RegExp, string][] = [
  [/ERR_DLOPEN_DISABLED|native addon/i, "It loads a native addon, which cannot be contained, so verify cannot run it."],
  [/ERR_ACCESS_DENIED|Access to this API/, "It uses a part of Node that containment turns off."],
  [
    /start no process/,
    "It starts another process, which verify does not allow. Give the script that serves the tools.",
  ],
  [/ERR_MODULE_NOT_FOUND|Cannot find (?:module|package)/, "Install its dependencies and build it, then try again."],
  [/ERR_UNKNOWN_FILE_EXTENSION/, "For TypeScript, give the built file, or: node --import tsx src/index.ts"],
  [/^listen on /m, "verify speaks over stdio. If the server has a flag for that, add it to the command."],
  [/^(?:connect to|GET|POST) /m, "Its connections go to a stub, which answers HTTP with {} and hangs up on all else."],
  [/(?:)/, "Its environment is empty. If it needs a variable, give a made-up value with --env NAME=VALUE."],
];

export function startError(what: string, said: { stderr: string; stdout?: string; effects: string[] }): ServerError {
  const { stderr, stdout = "", effects } = said;
  const quote = (title: string, text: string): string[] => {
    const lines = text
      .split(/\r?\n/)
      .filter((line) => line.trim() !== "" && !/^\s+at .*(?:node:|\/preload\/)/.test(line));
    return lines.length > 0 ? [title, ...lines.slice(-SHOWN_LINES).map((line) => `  ${line}`)] : [];
  };
  const evidence = [stderr, ...effects].join("\n");
  return new ServerError(`The server ${what}.`, [
    ...quote("It wrote to stderr:", stderr),
    ...quote("It wrote to stdout, which is for protocol messages alone:", stdout),
    ...quote("It tried to:", effects.join("\n")),
    ADVICE.find(([pattern]) => pattern.test(evidence))![1],
  ]);
}
