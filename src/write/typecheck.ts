import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { readTsconfig } from "../workspace/build-output.js";
import { installedCopy } from "../workspace/dependency.js";
import { ownerOf, readManifest, specOf, stringAt } from "../workspace/manifest.js";
import { workspaceOf } from "../workspace/monorepo.js";
import { isInside } from "../workspace/paths.js";
import type { Package } from "../workspace/types.js";

interface TypeProblem {
  file: string;
  line: number;
  column: number;
  /** Such as `TS2322`. */
  code: string;
  message: string;
}

type TypeCheck =
  | { status: "checked"; errors: TypeProblem[] }
  | { status: "no-tsconfig" | "no-typescript" | "zod-not-installed" | "failed"; reason: string };

const DIAGNOSTIC = /^(?:(\S.*?)\((\d+),(\d+)\): )?error (TS\d+): (.*)$/gm;

/** Runs the package's own `tsc` on the files as they are now. It writes nothing into the project. */
export async function typeErrors(pkg: Package, signal?: AbortSignal): Promise<TypeCheck> {
  const tsconfig = [pkg.root, workspaceOf(pkg.root)?.root ?? pkg.root]
    .map((folder) => join(folder, "tsconfig.json"))
    .find((file) => existsSync(file));
  if (tsconfig === undefined) return { status: "no-tsconfig", reason: "the package has no tsconfig.json" };

  const typescript = installedCopy(pkg.root, "typescript", readManifest);
  if (!typescript) return { status: "no-typescript", reason: "typescript is not installed for the package" };

  // Read afresh: the manifest may have been written a moment ago.
  if (specOf(readManifest(pkg.root), "zod") !== undefined && !installedCopy(pkg.root, "zod", readManifest)) {
    const reason = `zod is in package.json but not installed yet; run \`${pkg.manager} install\`, then tsc`;
    return { status: "zod-not-installed", reason };
  }

  const tsc = join(typescript.root, stringAt(typescript.data, "bin", "tsc") ?? "bin/tsc");
  const errors = new Map<string, TypeProblem>();
  for (const project of projectsOf(tsconfig, pkg)) {
    const result = await compile(tsc, project, signal);
    if (result.status !== "checked") return result;
    for (const error of result.errors) errors.set(JSON.stringify(error), error);
  }
  return { status: "checked", errors: [...errors.values()] };
}

/** The tsconfig and those that it refers to in this package. `tsc --build` would do, but it writes files. */
function projectsOf(tsconfig: string, pkg: Package): string[] {
  const found = new Set([tsconfig]);
  const solutions = new Set<string>();
  for (const file of found) {
    const { references = [], files, include } = readTsconfig(file);
    for (const { path } of references) {
      const referred = resolve(dirname(file), path, path.endsWith(".json") ? "" : "tsconfig.json");
      const folder = dirname(referred);
      if (isInside(folder, pkg.root) || (ownerOf(folder)?.root ?? pkg.root) === pkg.root) found.add(referred);
    }
    if (references.length > 0 && (files ?? include) && !files?.length && !include?.length) solutions.add(file);
  }
  return found.size > solutions.size ? [...found].filter((file) => !solutions.has(file)) : [tsconfig];
}

async function compile(tsc: string, project: string, signal: AbortSignal | undefined): Promise<TypeCheck> {
  const cwd = dirname(project);
  // A composite project cannot turn `incremental` off, so its state goes to a folder of ours.
  const scratch = mkdtempSync(join(tmpdir(), "toolstrict-tsc-"));
  const quiet = [
    "--noEmit",
    "--emitDeclarationOnly",
    "false",
    "--incremental",
    "--tsBuildInfoFile",
    join(scratch, "state"),
  ];
  const { failed, output } = await new Promise<{ failed: boolean; output: string }>((done) => {
    const args = [tsc, "--project", project, "--pretty", "false", "--locale", "en", ...quiet];
    execFile(process.execPath, args, { cwd, signal, maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      done({ failed: error !== null, output: stdout + stderr }),
    );
  });
  rmSync(scratch, { recursive: true, force: true });

  const errors = [...output.matchAll(DIAGNOSTIC)].map(([, file = project, line, column, code = "", message = ""]) => ({
    file: resolve(cwd, file),
    line: Number(line ?? 1),
    column: Number(column ?? 1),
    code,
    message,
  }));
  // After an error in its settings tsc checks no types, so its silence about the code would mean nothing.
  const inSettings = errors.filter(({ file }) => file.endsWith(".json"));
  if (failed && inSettings.length === errors.length) {
    const cause = inSettings[0]?.message ?? /^.*error.*$/im.exec(output)?.[0].trim() ?? "it stopped without a message";
    return { status: "failed", reason: `tsc could not check ${project}: ${cause}` };
  }
  return { status: "checked", errors };
}

/** The errors of `after` that `before` lacks, wherever their lines moved. Empty unless both were checked. */
export function gainedErrors(before: TypeCheck, after: TypeCheck): TypeProblem[] {
  if (before.status !== "checked" || after.status !== "checked") return [];
  const exact = ({ file, code, message }: TypeProblem): string => `${file}\0${code}\0${message}`;
  // An old error is worded anew when a variable that it names is renamed.
  const loose = ({ file, code }: TypeProblem): string => `${file}\0${code}`;
  return without(without(after.errors, before.errors, exact), without(before.errors, after.errors, exact), loose);
}

/** Each of `others` cancels one of `errors` with the same key. */
function without(errors: TypeProblem[], others: TypeProblem[], keyOf: (error: TypeProblem) => string): TypeProblem[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return errors.filter((error) => {
    const left = counts.get(keyOf(error)) ?? 0;
    counts.set(keyOf(error), left - 1);
    return left <= 0;
  });
}
