import type { Project } from "../../../syntax/project.js";
import { manifestIn, valueAt } from "../../../workspace/manifest.js";
import { relativePosix } from "../../../workspace/paths.js";

const STAR_EXPORT = /(?:export \*(?: as \w+)? from |__exportStar\(require\()["']([^"']+)["']/g;
/** An entry that starts a server is run, not imported. */
const PROGRAM = /^#!|^(?:await )?\w+\.connect\(|^(?:await |void )?(?:main|run\w*|start\w*)\(/m;

/** `dist/index.js` and `src/index.ts` are one module. */
const moduleName = (path: string): string =>
  path.replace(/^(?:\.\/)?(?:(?:dist|build|lib|out|src|esm|cjs)\/)*|(?:\.d)?\.[cm]?[jt]sx?$/g, "");

function stringsIn(data: unknown): string[] {
  if (typeof data === "string") return [data];
  return typeof data === "object" && data !== null ? Object.values(data).flatMap(stringsIn) : [];
}

/** The files whose exports other packages can import. */
export function publicFilesOf(project: Project): Set<string> {
  const { pkg } = project;
  const data = manifestIn(pkg.root)?.data;
  // A command that exports every file it has offers no API by that.
  const isCommand = valueAt(data, "bin") !== undefined;
  const entries = ["main", "module", "exports"]
    .flatMap((key) => stringsIn(valueAt(data, key)))
    .map(moduleName)
    .filter((entry) => !(isCommand && entry === "*"));
  const isEntry = (name: string): boolean =>
    entries.some((entry) => (entry.includes("*") ? name.startsWith(entry.split("*")[0] as string) : name === entry));
  const files = new Set(
    pkg
      .allFiles()
      .filter((path) => isEntry(moduleName(relativePosix(pkg.root, path))) && !PROGRAM.test(project.text(path))),
  );
  for (const path of files) {
    for (const [, specifier = ""] of project.text(path).matchAll(STAR_EXPORT)) {
      const source = project.resolve(path, specifier);
      if (source) files.add(source);
    }
  }
  return files;
}
