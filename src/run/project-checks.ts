import { basename } from "node:path";
import { parse } from "jsonc-parser";
import type { FileError } from "../model/audit.js";
import type { FileChange } from "../model/change.js";
import { installedCopy } from "../workspace/dependency.js";
import { readManifest } from "../workspace/manifest.js";
import type { Package } from "../workspace/types.js";
import { UsageError } from "../workspace/usage-error.js";
import { runShell } from "../write/command.js";
import { gainedErrors, typeErrors } from "../write/typecheck.js";
import type { FixOptions } from "./options.js";

/** What a check has to say. Errors keep a change from being made, or have it taken back. */
export interface Verdict {
  errors?: FileError[];
  warnings?: FileError[];
}

/** One of the project's own checks. It runs on the unchanged package, and `again` judges the changed one. */
export type ProjectCheck = (
  pkg: Package,
  signal: AbortSignal,
) => Promise<Verdict & { again?(changes: FileChange[]): Promise<Verdict> }>;

const LISTED_TYPE_ERRORS = 5;
const DEFAULT_SECONDS = 600;
const MOST_SECONDS = 86_400;

export function about({ name, manifest, root }: Package, words: string, output: string[] = []): FileError {
  return { file: manifest ?? root, message: `${name} ${words}`, ...(output.length > 0 && { output }) };
}

const typecheck: ProjectCheck = async (pkg, signal) => {
  const unchecked = (reason: string): Verdict => ({
    warnings: [about(pkg, `was changed without a type check: ${reason}`)],
  });
  const before = await typeErrors(pkg, signal);
  if (before.status === "no-typescript" || before.status === "failed")
    return { errors: [about(pkg, `was left as it is, because --typecheck cannot run: ${before.reason}`)] };
  if (before.status !== "checked") return unchecked(before.reason);
  return {
    async again() {
      const after = await typeErrors(pkg, signal);
      if (after.status === "failed") return { errors: [about(pkg, `had its change taken back: ${after.reason}`)] };
      if (after.status !== "checked") return unchecked(after.reason);
      const errors = gainedErrors(before, after).map(({ file, line, code, message }) => ({
        file,
        message: `The change to ${pkg.name} was taken back, because tsc found ${code} on line ${line} of the result: ${message}`,
      }));
      return { errors: errors.slice(0, LISTED_TYPE_ERRORS) };
    },
  };
};

/** The dependencies that the changes add to the manifest, and that nothing has installed since. */
function uninstalledBy(changes: FileChange[], pkg: Package): string[] {
  const namesIn = (text: string | null): string[] =>
    Object.keys((parse(text ?? "{}") as { dependencies?: object } | undefined)?.dependencies ?? {});
  return changes
    .filter(({ file }) => basename(file) === "package.json")
    .flatMap(({ before, after }) => namesIn(after).filter((name) => !namesIn(before).includes(name)))
    .filter((name) => !installedCopy(pkg.root, name, readManifest));
}

const commandCheck =
  (command: string, seconds: number): ProjectCheck =>
  async (pkg, signal) => {
    const shown = `\`${command}\``;
    const before = await runShell(command, pkg.root, seconds, signal);
    if (before.status === "unfinished")
      return { errors: [about(pkg, `was left as it is, because ${shown} ${before.ending}.`, before.output)] };
    if (before.status === "failed") {
      const words = `was changed without the check ${shown}, which ${before.ending} even before the change.`;
      return { warnings: [about(pkg, words, before.output)] };
    }
    return {
      async again(changes) {
        const { status, ending, output } = await runShell(command, pkg.root, seconds, signal);
        if (status === "passed") return {};
        const missing = status === "failed" ? uninstalledBy(changes, pkg) : [];
        if (missing.length === 0) {
          const words = `had its change taken back: ${shown} passed before it, and ${ending} after it.`;
          return { errors: [about(pkg, words, output)] };
        }
        const words = `keeps its change, though ${shown} now ${ending}: the change adds ${missing.join(" and ")}, not installed yet. Run \`${pkg.manager} install\`, then that command.`;
        return { warnings: [about(pkg, words, output)] };
      },
    };
  };

/** The checks that the options ask for, in the order in which they run. Throws for options that cannot work. */
export function projectChecksOf(options: FixOptions): ProjectCheck[] {
  const { dryRun, checkTimeout = DEFAULT_SECONDS } = options;
  const commands = [options.checkWith ?? []].flat();
  if (dryRun && options.typecheck)
    throw new UsageError("--typecheck runs tsc on the written files, so it cannot go with --dry-run.");
  if (dryRun && commands.length > 0)
    throw new UsageError("--check-with runs a command on the written files, so it cannot go with --dry-run.");
  if (commands.some((command) => command.trim() === ""))
    throw new UsageError('--check-with needs a command, such as "npm test".');
  if (!(checkTimeout > 0 && checkTimeout <= MOST_SECONDS))
    throw new UsageError(`--check-timeout takes a number of seconds, above 0 and at most ${MOST_SECONDS}.`);
  return [...(options.typecheck ? [typecheck] : []), ...commands.map((command) => commandCheck(command, checkTimeout))];
}
