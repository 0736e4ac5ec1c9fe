import { join } from "node:path";
import { installCommand } from "./add-dependency.js";
import { perObject } from "./cache.js";
import { denoConfigOf, planImport } from "./deno.js";
import { installedCopy } from "./dependency.js";
import { addDependency, appendToList, removeDependency } from "./json-edit.js";
import { picomatch, semver } from "./libraries.js";
import { lockedCopies } from "./lockfile.js";
import { keysAt, manifestIn, specOf, stringAt, stringsAt } from "./manifest.js";
import { catalogEntries } from "./monorepo.js";
import { readOptional, realPath, relativePosix } from "./paths.js";
import type { FileChange, Package, ZodTarget } from "./types.js";

const SUPPORTED = "^3.22.0 || ^4.0.0";
/** What to add where no copy is installed or locked. 3.25.76 also suits every later SDK that takes Zod 3. */
const FRESH_VERSIONS = ["4.2.0", "3.25.76"];

/** The Zod that each library accepts, as [from its version, range], newest first. In a conflict the earlier library wins. */
const ACCEPTED: Record<string, [string, string][]> = {
  "@modelcontextprotocol/server": [["0.0.0", "^4.2.0"]],
  "@modelcontextprotocol/sdk": [
    ["1.23.0", "^3.25.0 || ^4.0.0"],
    ["0.0.0", "^3.23.8"],
  ],
  ai: [
    ["5.0.0", "^3.25.76 || ^4.1.8"],
    ["0.0.0", "^3.23.8"],
  ],
  openai: [
    ["6.0.0", "^3.25.0 || ^4.0.0"],
    ["0.0.0", "^3.23.8"],
  ],
  "@anthropic-ai/sdk": [["0.0.0", "^3.25.0 || ^4.0.0"]],
};

export function zodTargetOf(pkg: Package): ZodTarget {
  const version = declaredZod(pkg) ?? chooseZod(pkg).version;
  const obstacle = zodObstacleOf(pkg);
  return { major: Number.parseInt(version) >= 4 ? 4 : 3, ...(obstacle && { obstacle }) };
}

/** Why no Zod can be used. One that we choose always can, so `check` need not work out which it would be. */
export function zodObstacleOf(pkg: Package): string | undefined {
  const broken = pkg.manifest && manifestIn(pkg.root)?.error;
  if (broken) return `zod cannot be added because package.json ${broken}`;
  const specifier = ["zod", ...Object.keys(ACCEPTED)].map((name) => pkg.dependency(name)?.specifier).find(Boolean);
  if (specifier && !denoConfigOf(pkg) && !mapsZod(pkg.root)) {
    return `generated code imports "zod", and this package imports as in "${specifier}"; add zod to the imports of its deno.json`;
  }
  const version = declaredZod(pkg);
  if (version === undefined) return undefined;
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const isSupported = major > 3 || (major === 3 && minor >= 22);
  return isSupported ? undefined : `the package uses zod ${version}; upgrade it to 3.22 or later`;
}

function declaredZod(pkg: Package): string | undefined {
  const [, major, minor = major === "3" ? "25" : "0"] =
    /@\W*(\d+)(?:\.(\d+))?/.exec(String(denoConfigOf(pkg)?.imports.zod)) ?? [];
  if (major) return `${major}.${minor}.0`;
  const zod = pkg.dependency("zod");
  return zod?.declared ? zod.version : undefined;
}

/** Whether a bare import of Zod resolves on Deno. */
const mapsZod = (root: string): boolean =>
  specOf(manifestIn(root), "zod") !== undefined ||
  ["deno.json", "deno.jsonc"].some((name) => /"zod"\s*:/.test(readOptional(join(root, name)) ?? ""));

export const zodInstallCommand = (pkg: Package): string => installCommand(pkg, `zod@${zodTargetOf(pkg).major}`);

/** Makes `zod` a runtime dependency. `read` gives a file's current text. */
export function planZodDependency(
  pkg: Package,
  read: (file: string) => string,
): { changes: FileChange[]; install?: string } {
  const deno = denoConfigOf(pkg);
  if (deno) return planImport(deno, read, "zod", chooseZod(pkg).spec);
  if (pkg.manifest === undefined) return { changes: [], install: zodInstallCommand(pkg) };
  if (manifestIn(pkg.root)?.error) return { changes: [] };
  const before = read(pkg.manifest);
  const after = withZod(pkg, before);
  if (after === before) return { changes: [] };
  return { changes: [{ file: pkg.manifest, before, after }], install: `${pkg.manager} install` };
}

function withZod(pkg: Package, text: string): string {
  const data = parseManifest(text);
  const atRuntime = (name: string): boolean =>
    ["dependencies", "optionalDependencies", "peerDependencies"].some((field) => keysAt(data, field).includes(name));
  if (atRuntime("zod")) return text;

  const devSpec = stringAt(data, "devDependencies", "zod");
  if (devSpec === undefined) return addDependency(text, "zod", chooseZod(pkg).spec);
  // A package that keeps even its SDK among the devDependencies is bundled, Zod and all.
  const sdks = Object.keys(ACCEPTED);
  const isBundled = !sdks.some(atRuntime) && keysAt(data, "devDependencies").some((name) => sdks.includes(name));
  return isBundled ? text : removeDependency(addDependency(text, "zod", devSpec), "devDependencies", "zod");
}

function parseManifest(text: string): unknown {
  return JSON.parse(text.replace(/^\uFEFF/, ""));
}

interface Choice {
  spec: string;
  version: string;
}

/** The Zod for a package that declares none: a catalog's, else a copy that is there already, else a fresh one. */
const chooseZod = perObject((pkg: Package): Choice => {
  const sdks = sdksOf(pkg);
  const present = [
    // Sharing the SDK's copy matters most: TypeScript takes the schemas of two copies for different types.
    ...sdks.map(({ name }) => zodUsedBy(pkg, name)),
    pkg.dependency("zod")?.version,
    ...semver().rsort(lockedCopies(pkg.root, "zod").filter((version) => semver().valid(version))),
  ].filter((version) => version !== undefined);

  const fromCatalogs = [...catalogEntries(pkg.root, "zod")]
    .filter(([, range]) => semver().validRange(range))
    .map(([spec, range]) => ({
      spec,
      version: present.find((version) => semver().satisfies(version, range)) ?? String(semver().minVersion(range)),
    }));
  let choices = [
    ...fromCatalogs,
    ...[...present, ...FRESH_VERSIONS].map((version) => ({ spec: `^${version}`, version })),
  ];
  for (const range of [SUPPORTED, ...sdks.map((sdk) => sdk.range)]) {
    const fitting = choices.filter(({ version }) => semver().satisfies(version, range));
    if (fitting.length > 0) choices = fitting;
  }
  return choices[0] as Choice;
});

/** The libraries that have a say. Hoisted ones, which may be another package's, count only where none is declared. */
function sdksOf(pkg: Package): { name: string; range: string }[] {
  const found = Object.entries(ACCEPTED).flatMap(([name, ranges]) => {
    const dependency = pkg.dependency(name);
    if (!dependency) return [];
    const installed = installedCopy(pkg.root, name)?.data;
    const stated =
      installed?.version === dependency.version
        ? (stringAt(installed, "peerDependencies", "zod") ?? stringAt(installed, "dependencies", "zod"))
        : undefined;
    const version = semver().coerce(dependency.version) ?? "0.0.0";
    const range = stated ?? ranges.find(([from]) => semver().gte(version, from))?.[1] ?? SUPPORTED;
    return [{ name, range, declared: dependency.declared }];
  });
  return found.some(({ declared }) => declared) ? found.filter(({ declared }) => declared) : found;
}

function zodUsedBy(pkg: Package, name: string): string | undefined {
  const sdk = installedCopy(pkg.root, name);
  return sdk && stringAt(installedCopy(realPath(sdk.root), "zod")?.data, "version");
}

/** Adds `newFile` to `files` where the package would publish `sourceFile`, which imports it, without it. */
export function planPublishedFile(pkg: Package, manifestText: string, sourceFile: string, newFile: string): string {
  const data = parseManifest(manifestText);
  const patterns = stringsAt(data, "files");
  if (!patterns) return manifestText;

  // npm publishes `main` and `bin` whatever `files` says.
  const commands = keysAt(data, "bin").map((name) => stringAt(data, "bin", name));
  const entries = [stringAt(data, "main"), stringAt(data, "bin"), ...commands].map((path) =>
    path?.replace(/^\.\//, ""),
  );
  const source = relativePosix(pkg.root, sourceFile);
  const added = relativePosix(pkg.root, newFile);
  const isMissing = (entries.includes(source) || isListed(patterns, source)) && !isListed(patterns, added);
  return isMissing ? appendToList(manifestText, "files", added) : manifestText;
}

function isListed(patterns: string[], path: string): boolean {
  const last = patterns.findLast((pattern) => {
    const glob = pattern.replace(/^!?(?:\.?\/)?|\/+$/g, "");
    return picomatch().isMatch(path, glob === "" || glob === "." ? "**" : [glob, `${glob}/**/*`], { dot: true });
  });
  return last !== undefined && !last.startsWith("!");
}
