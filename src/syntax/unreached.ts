import { readdirSync } from "node:fs";
import { join } from "node:path";
import type * as t from "@babel/types";
import { perObject } from "../workspace/cache.js";
import { isScriptPath } from "../workspace/extensions.js";
import { entryPointsOf, manifestIn, valueAt } from "../workspace/manifest.js";
import { relativePosix } from "../workspace/paths.js";
import type { Package } from "../workspace/types.js";
import { boundNames } from "./ast.js";
import { importsNaming, stemOf } from "./importers.js";
import type { Project } from "./project.js";
import { hasDependents } from "./siblings.js";

// To take live code for dead would hide its findings from a CI gate, so any sign of another way in counts as one.

const LOADS_BY_PATH =
  /\b(?:import|require)\s*\(\s*[^"'\s]|\bimport\.meta\.glob|\brequire\.context|\b(?:import|require)\([^)]*\+/;
/** These load files that are no scripts, or whole folders. */
const HIDES_IMPORTS = /"[^"]*(?:vue|svelte|astro|nuxt|autoload|awilix|require-(?:all|dir)|mcp-framework|jiti)[^"]*":/;
/** A host looks for one word, such as `handler`, `activate` or `POST`, or for a hook, such as `onRequest` or `lambdaHandler`. */
const HOST_LOOKS_FOR = /^(?:[A-Za-z][a-z\d]*|[A-Z]+|on[A-Z]\w*|\w+Handler)$/;
const HOST_LOOKS_IN = /(?:^|\/)(?:\.|plugins?\/|(?:index|main|mod)\.\w+$)/;
const STARTS = /\.listen\(|^(?:export )?(?:const|let) .*= await /m;
const IS_NO_CONFIG = /\.(?:md|txt|log|lock|tsbuildinfo)$|-lock\./i;
const DECLARES = /Declaration$|^EmptyStatement$/;

/** Whether the imports in a package's scripts are the only way to its files, apart from its entry points. */
const loadsByImportsOnly = perObject((project: Project): boolean => {
  const { pkg } = project;
  const data = manifestIn(pkg.root)?.data;
  if (!data || HIDES_IMPORTS.test(JSON.stringify(data)) || hasDependents(pkg)) return false;
  const exportsFolders = JSON.stringify(valueAt(data, "exports") ?? "").includes("*");
  return !exportsFolders && !pkg.allFiles().some((path) => LOADS_BY_PATH.test(project.text(path)));
});

const exportedBy = (node: t.Statement): string[] =>
  node.type !== "ExportNamedDeclaration" || node.exportKind === "type"
    ? []
    : node.declaration
      ? boundNames(node.declaration)
      : node.specifiers.map(({ exported }) => (exported.type === "Identifier" ? exported.name : exported.value));

/** The files that may name an entry point or an alias: JSON, the commands, and all in the root but prose and plain scripts. */
const configsOf = perObject(({ root, jsonFiles }: Package): string[] => {
  const isConfig = (name: string): boolean =>
    !IS_NO_CONFIG.test(name) && (!isScriptPath(name) || name.includes(".config."));
  const inRoot = readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name);
  const names = [...inRoot, ...entryPointsOf(manifestIn(root))].filter(isConfig);
  return [...names.map((name) => join(root, name)), ...jsonFiles];
});

/** Whether a file only declares things, and neither a host nor a config is likely to call what it exports. */
function waitsForImport(project: Project, path: string): boolean {
  if (HOST_LOOKS_IN.test(relativePosix(project.pkg.root, path)) || STARTS.test(project.text(path))) return false;
  const body = project.peek(path)?.ast.program.body ?? [];
  const names = body.flatMap(exportedBy);
  return (
    names.length > 0 &&
    !names.some((name) => HOST_LOOKS_FOR.test(name)) &&
    body.every(({ type }) => DECLARES.test(type) && type !== "ExportDefaultDeclaration")
  );
}

/** Whether nothing imports a file, other than such files and tests. */
export function isUnreached(project: Project, file: string): boolean {
  if (!project.isSelected(file)) return false;
  const paths = new Set([file]);
  for (const path of paths) {
    if (!waitsForImport(project, path)) return false;
    for (const importer of importsNaming(project, path)) paths.add(importer);
  }
  const isNamed = (path: string): boolean =>
    configsOf(project.pkg).some((config) => project.text(config).includes(stemOf(path)));
  return loadsByImportsOnly(project) && ![...paths].some(isNamed);
}
