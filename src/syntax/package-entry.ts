import { join, posix } from "node:path";
import { readTsconfig } from "../workspace/build-output.js";
import { perRun } from "../workspace/cache.js";
import { keysAt, manifestIn, stringAt, valueAt } from "../workspace/manifest.js";

const OUTPUT_FOLDER = /^(?:dist|build|lib|out)(?:\/(?:esm|cjs|es|mjs|types|src))*(?:\/|$)/;
const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;

/** Every path under an entry of `exports`, whatever its conditions. */
const pathsIn = (entry: unknown): string[] =>
  typeof entry === "string" ? [entry] : typeof entry === "object" && entry ? Object.values(entry).flatMap(pathsIn) : [];

/** The files that a manifest gives for a subpath, which need not have been built. */
function targetsOf(data: unknown, subpath: string): string[] {
  const exported = valueAt(data, "exports");
  const keys = keysAt(exported).filter((key) => key.startsWith("."));
  const wanted = subpath === "" ? "." : `./${subpath}`;
  const listed = keys.includes(wanted)
    ? pathsIn(valueAt(exported, wanted))
    : keys.flatMap((key) => {
        const [start = "", end] = key.split("*");
        if (end === undefined || !wanted.startsWith(start) || !wanted.endsWith(end)) return [];
        const part = wanted.slice(start.length, wanted.length - end.length);
        return pathsIn(valueAt(exported, key)).map((path) => path.replaceAll("*", part));
      });
  if (subpath !== "") return [...listed, subpath];
  const fields = ["source", "module", "main"].flatMap((field) => stringAt(data, field) ?? []);
  return [...(keys.length === 0 ? pathsIn(exported) : listed), ...fields, "index"];
}

const foldersOf = perRun((root) => {
  const { outDir, rootDir = "." } = readTsconfig(join(root, "tsconfig.json")).compilerOptions ?? {};
  return typeof outDir === "string" ? { output: posix.join(outDir, "/"), input: String(rootDir) } : undefined;
});

/** Where a sibling package's module may lie, best first. Sources come before their build, which may be stale or absent. */
export function entryPathsOf(root: string, subpath: string): string[] {
  const targets = targetsOf(manifestIn(root)?.data, subpath).map((target) => posix.normalize(target));
  const folders = foldersOf(root);
  const sources = targets.flatMap((target) => {
    const stem = target.replace(EXTENSION, "");
    const compiled = folders && stem.startsWith(folders.output) ? stem.slice(folders.output.length) : undefined;
    const configured = compiled === undefined ? [] : [join(folders?.input ?? "", compiled), join("src", compiled)];
    const inside = stem.replace(OUTPUT_FOLDER, "");
    if (inside !== stem) return [...configured, join("src", inside), join("source", inside)];
    return [...configured, ...(EXTENSION.test(target) ? [target] : []), join("src", stem)];
  });
  const besideManifest = targets.map((target) => target.replace(EXTENSION, "").replace(OUTPUT_FOLDER, ""));
  return [...new Set([...sources, ...targets, ...besideManifest])].map((path) => join(root, path));
}
