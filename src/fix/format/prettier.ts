import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Options, Plugin } from "prettier";

export interface Layout extends Options {
  /** The folder of the project's own prettier. Even minor versions lay some code out differently. */
  installedAt?: string;
}

type Standalone = typeof import("prettier/standalone");

/** Prettier 2 has the first, and prettier 3 the others. */
const PLUGIN_FILES = ["parser-babel.js", "plugins/babel.js", "plugins/estree.js"];

function loadInstalled(folder: string): [Standalone, ...Plugin[]] {
  const require = createRequire(import.meta.url);
  const plugins = PLUGIN_FILES.map((file) => join(folder, file)).filter((path) => existsSync(path));
  return [require(join(folder, "standalone.js")), ...plugins.map((path): Plugin => require(path))];
}

const loadOurs = (): Promise<[Standalone, ...Plugin[]]> =>
  Promise.all([import("prettier/standalone"), import("prettier/plugins/babel"), import("prettier/plugins/estree")]);

export async function runPrettier(code: string, { installedAt, ...options }: Layout): Promise<string> {
  const [prettier, ...plugins] = installedAt ? loadInstalled(installedAt) : await loadOurs();
  return prettier.format(code, { ...options, plugins });
}
