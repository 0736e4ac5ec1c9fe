import { Command, InvalidArgumentError, Option } from "commander";
import { SEVERITIES } from "../config/rule-names.js";
import { suggest } from "../config/suggest.js";
import { ENFORCE_MODES } from "../model/settings.js";
import { ownVersion } from "../report/own-package.js";
import { FORMATS } from "../report/render.js";
import type { ConvertFlags } from "./convert-command.js";
import { explainCommand } from "./explain-command.js";
import { type RunFlags, runCommand } from "./run-command.js";
import type { Terminal } from "./streams.js";
import type { TraceFlags } from "./trace-command.js";
import type { VerifyFlags } from "./verify-command.js";

const EXIT_CODES = `
Exit codes:
  0  nothing at or above --fail-on remains
  1  something does, or a dry run would change a file
  2  the job could not be done`;

const VERIFY_EXIT_CODES = `
Exit codes:
  0  every bad call is refused, and no good call has changed
  1  otherwise
  2  the job could not be done`;

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function createProgram(terminal: Terminal, finish: (exitCode: number) => void): Command {
  const program = new Command("toolstrict")
    .description("Enforce the JSON Schema of MCP and function-calling tools with strict Zod.")
    .version(ownVersion(), "-V, --version", "print the version")
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
    })
    .addHelpText(
      "after",
      examples("check", "fix --dry-run", "fix", "trace get_note", "explain unvalidated-input") + EXIT_CODES,
    );

  withRunOptions(program.command("check").description("report what a caller can get through; changes no code"))
    .option("--update-baseline", "record the current findings (in toolstrict.baseline.json by default)")
    .addHelpText(
      "after",
      examples(
        "check src --fail-on high",
        "check --since origin/main --format github",
        "check --format sarif --output toolstrict.sarif",
        "check --baseline toolstrict.baseline.json",
      ) + EXIT_CODES,
    )
    .action(async (paths: string[], flags: RunFlags) =>
      finish(await runCommand("check", { ...flags, paths }, terminal)),
    );

  withRunOptions(
    program
      .command("fix")
      .description("rewrite tools in place so that their schemas are enforced")
      .option("--dry-run", "write nothing; print a patch that `git apply` takes")
      .option("--unsafe", "also apply fixes that may refuse a call that the schema allows today")
      .option("--observe", "only add the connection guard, which logs what it would refuse and refuses nothing")
      .option("--force", "also change files that have uncommitted changes")
      .option("--typecheck", "run each package's tsc, and take back a change that adds errors")
      .option(
        "--check-with <command>",
        "run it in each package, and take back a change that breaks it (repeatable)",
        repeated,
      )
      .option("--check-timeout <seconds>", "how long such a command may take (default: 600)", Number),
  )
    .addHelpText(
      "after",
      examples(
        "fix --dry-run > toolstrict.patch",
        "fix --dry-run --format html --output review.html",
        "fix --observe",
        "fix --filter '@acme/*' --typecheck",
        'fix --check-with "npm test" --check-with "npm run lint"',
        "fix --unsafe --only missing-enum",
      ) + EXIT_CODES,
    )
    .action(async (paths: string[], flags: RunFlags) => finish(await runCommand("fix", { ...flags, paths }, terminal)));

  withSelectionOptions(
    program
      .command("trace")
      .description("say why a tool has its status")
      .argument("<tool>", "the tool's name")
      .addOption(choice("--format <name>", "the form of the answer", ["text", "json"]).default("text"))
      .option("-o, --output <file>", "write the result to a file")
      .option("--verbose", "list every step"),
  )
    .addHelpText("after", examples("trace get_note", "trace get_note packages/notes --format json"))
    .action(async (name: string, paths: string[], flags: TraceFlags) => {
      const { traceCommand } = await import("./trace-command.js");
      finish(await traceCommand(name, { ...flags, paths }, terminal));
    });

  program
    .command("verify")
    .description("run a server where it can do no harm, and prove that it refuses bad calls and keeps good ones")
    .usage("[options] -- node <script> [arguments...]")
    .argument("[command...]", "the command that starts the server on stdio")
    .option("--save <file>", "record the tools, the good calls and what each did")
    .option("--against <file>", "compare with what --save recorded")
    .option("--calls <file>", "also make these calls (JSON Lines), which must work")
    .option("--env <NAME=VALUE>", "add to the server's empty environment (repeatable)", repeated)
    .option("--skip-tool <name>", "do not call this tool (repeatable)", repeated)
    .option("--error-pattern <regex>", "take matching answers for errors, though they lack isError")
    .option("--timeout <seconds>", "how long to wait for an answer (default: 10)", Number)
    .option("--no-check", "do not compare with the report of check")
    .option("--config <file>", "use this file in place of toolstrict.config.json")
    .addOption(choice("--format <name>", "the form of the report", ["text", "json", "markdown"]).default("text"))
    .option("-o, --output <file>", "write the result to a file")
    .option("--verbose", "list every tool and every failure")
    .addHelpText(
      "after",
      examples(
        "verify --save before.json -- node dist/index.js",
        "verify --against before.json -- node dist/index.js",
        "verify --env API_KEY=made-up -- node --import tsx src/index.ts",
      ) + VERIFY_EXIT_CODES,
    )
    .action(async (command: string[], flags: VerifyFlags) => {
      const { verifyCommand } = await import("./verify-command.js");
      finish(await verifyCommand(command, flags, terminal));
    });

  program
    .command("explain")
    .description("describe a rule, or list them all")
    .argument("[rule]", "a rule's id or code")
    .addHelpText("after", examples("explain", "explain loose-id", "explain SA-SKL-STR-002"))
    .action(async (rule?: string) => finish(await explainCommand(rule, terminal)));

  program
    .command("convert")
    .description("turn one JSON Schema into a Zod module")
    .argument("[file]", "the schema (default: standard input)")
    .addOption(choice("--zod <major>", "the Zod version to write for", ["3", "4"]).default("4"))
    .addOption(choice("--language <name>", "ts unless --output ends in .js or .mjs", ["js", "ts"]))
    .addOption(choice("--draft <name>", "the draft to read the schema as", ["draft7", "draft2020-12"]))
    .option("--no-harden", "mean just what the schema means: no strict objects, ID patterns or formats")
    .option("-o, --output <file>", "write the module to a file")
    .addHelpText(
      "after",
      examples("convert schema.json --output schema.ts", "convert --zod 3 --no-harden < schema.json"),
    )
    .action(async (file: string | undefined, flags: ConvertFlags) => {
      const { convertCommand } = await import("./convert-command.js");
      finish(await convertCommand(file, flags, terminal));
    });

  return program;
}

function withRunOptions(command: Command): Command {
  command
    .addOption(choice("--format <name>", "the form of the report", FORMATS).default("text"))
    .option("-o, --output <file>", "write the result to a file")
    .option("--verbose", "list every finding in the text report")
    .addOption(choice("--enforce <where>", "where an MCP server's calls are checked (default: auto)", ENFORCE_MODES))
    .addOption(
      choice("--fail-on <severity>", "the lowest that gives exit 1", [...SEVERITIES, "none"]).default("medium"),
    );
  return withSelectionOptions(command).option(
    "--threads <count>",
    "how many to use (default: by the cores and the packages)",
    count,
  );
}

function withSelectionOptions(command: Command): Command {
  const commaList = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.trim().split(/\s*,\s*/)];
  return command
    .argument("[paths...]", "files and folders (default: .)")
    .option("--only <rules>", "only these rules (ids or codes, with commas)", commaList)
    .option("--skip <rules>", "all but these rules", commaList)
    .option("--filter <pattern>", "only packages whose name or folder matches (repeatable)", repeated)
    .option("--exclude <pattern>", "leave out matching files (repeatable)", repeated)
    .option("--include-tests", "also look at tests, fixtures, mocks and generated files")
    .option("--since <ref>", "only packages changed since a git ref, and their dependents")
    .option("--config <file>", "use this file in place of toolstrict.config.json")
    .option("--baseline <file>", "leave alone the findings recorded in this file");
}

function count(value: string): number {
  if (!/^[1-9]\d?$/.test(value)) throw new InvalidArgumentError("Give a whole number from 1 to 99.");
  return Number(value);
}

function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((value) => {
    if (!choices.includes(value)) throw new InvalidArgumentError(suggest(value, choices));
    return value;
  });
}

function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  toolstrict ${command}\n`).join("")}`;
}
