import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { addTo } from "../schema/collections.js";
import { ancestors, realPath, relativePosix } from "./paths.js";
import { UsageError } from "./usage-error.js";

/** Past this many paths a command line may be too long, so git is asked about the whole repository. */
const MAX_PATHSPECS = 100;

export function repositoryOf(folder: string): string | undefined {
  return ancestors(folder).find((candidate) => existsSync(join(candidate, ".git")));
}

/** Git's output, or undefined where it fails or is not installed. */
function git(repository: string, args: string[]): string | undefined {
  // A hook exports these for its own repository, which need not be this one.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const flags = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor="];
  const result = spawnSync("git", [...flags, ...args], { cwd: repository, env, encoding: "utf8", maxBuffer: 2 ** 29 });
  return result.status === 0 ? result.stdout : undefined;
}

function records(output: string | undefined): string[] {
  return output?.split("\0").filter(Boolean) ?? [];
}

/** The untracked files and whole folders under `folder` that git ignores. */
export function ignoredPaths(repository: string, folder: string): Set<string> | undefined {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--"];
  const output = git(repository, folder === repository ? args : [...args, relativePosix(repository, folder)]);
  if (output === undefined) return undefined;
  return new Set(records(output).map((path) => join(repository, path.replace(/\/$/, ""))));
}

/** Those of `files` that are modified, staged or untracked. */
export function uncommittedFiles(files: string[]): string[] {
  const targets = new Map(files.map((file) => [file, realPath(file)]));
  const byRepository = new Map<string, string[]>();
  for (const target of targets.values()) {
    const repository = repositoryOf(dirname(target));
    if (repository !== undefined) addTo(byRepository, repository, relativePosix(repository, target));
  }

  const uncommitted = new Set<string>();
  for (const [repository, paths] of byRepository) {
    const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules", "--"];
    const output = git(repository, paths.length > MAX_PATHSPECS ? args : [...args, ...paths]);
    for (const record of records(output)) uncommitted.add(join(repository, record.slice("XY ".length)));
  }
  return files.filter((file) => uncommitted.has(targets.get(file) ?? file));
}

/** Files that were changed, added or deleted since the work left `ref`, committed or not. */
export function filesChangedSince(repository: string, ref: string): string[] {
  if (git(repository, ["rev-parse", "--git-dir"]) === undefined) {
    throw new UsageError(`--since needs git, which is not installed or cannot read ${repository}`);
  }
  const commit = ref.startsWith("-")
    ? undefined
    : git(repository, ["rev-parse", "--verify", `${ref}^{commit}`])?.trim();
  if (!commit) throw new UsageError(`--since: git knows no commit "${ref}". In a shallow clone, fetch it first.`);

  // What others added to `ref` in the meantime is not a change of ours.
  const base = git(repository, ["merge-base", commit, "HEAD"])?.trim() ?? commit;
  const changed = git(repository, ["diff", "--name-only", "-z", "--no-renames", base, "--"]);
  const untracked = git(repository, ["ls-files", "-z", "--others", "--exclude-standard"]);
  if (changed === undefined || untracked === undefined) {
    throw new UsageError(`--since: git could not compare ${repository} with "${ref}"`);
  }
  return records(changed + untracked).map((path) => join(repository, path.replace(/\/$/, "")));
}
