import { dirname, join } from "node:path";
import type { Options } from "prettier";
import { perRun } from "../../workspace/cache.js";
import { dependencyOf, installedCopy } from "../../workspace/dependency.js";
import { keysAt, manifestIn, specOf, stringAt, type Manifest } from "../../workspace/manifest.js";
import { namesInFolder } from "../../workspace/paths.js";
import type { Style } from "../../syntax/style.js";
import { biomeLayout } from "./biome.js";
import type { Layout } from "./prettier.js";

/** What is taken from a user's config. Plugins, pragmas and ranges are for whole files of their own, not for our fragments. */
const LAYOUT_OPTIONS = new Set([
  "arrowParens",
  "bracketSameLine",
  "bracketSpacing",
  "experimentalOperatorPosition",
  "experimentalTernaries",
  "jsxSingleQuote",
  "objectWrap",
  "printWidth",
  "quoteProps",
  "semi",
  "singleAttributePerLine",
  "singleQuote",
  "tabWidth",
  "trailingComma",
  "useTabs",
]);

const CONFIG_NAME = /^(?:\.prettierrc(?:\.(?:json5?|ya?ml|toml|[cm]?[jt]s))?|prettier\.config\.[cm]?[jt]s)$/;

const CONFIG_FLAG = /\bprettier\s[^&|;]*?--config[ =]["']?([^\s"']+)/;

interface Setup {
  /** The nearest prettier config. */
  config?: string;
  /** The version of prettier that a package.json asks for. */
  version?: string;
  /** The nearest Biome config's layout, where Biome formats the code. */
  biome?: Options;
  hasEditorConfig: boolean;
}

/** A config under a name of its own, as in `prettier --config .style.mjs`. */
function configInScripts(manifest: Manifest | undefined): string | undefined {
  const scripts = keysAt(manifest?.data, "scripts").map((name) => stringAt(manifest?.data, "scripts", name) ?? "");
  return scripts.map((script) => CONFIG_FLAG.exec(script)?.[1]).find(Boolean);
}

/** What a folder and those above it say about formatting. Prettier's own search outlasts the formatting. */
const setupOf = perRun((folder): Setup => {
  const above: Setup = dirname(folder) === folder ? { hasEditorConfig: false } : setupOf(dirname(folder));
  const [names, manifest] = [namesInFolder(folder), manifestIn(folder)];
  const own = manifest?.data.prettier
    ? "package.json"
    : (names.find((name) => CONFIG_NAME.test(name)) ?? configInScripts(manifest));
  const biomeConfig = names.find((name) => /^biome\.jsonc?$/.test(name));
  return {
    config: own === undefined ? above.config : join(folder, own),
    version: specOf(manifest, "prettier") ? dependencyOf(folder, "prettier")?.version : above.version,
    biome: biomeConfig ? biomeLayout(join(folder, biomeConfig), above.biome) : above.biome,
    hasEditorConfig: above.hasEditorConfig || names.includes(".editorconfig"),
  };
});

export function hasFormatter(file: string): boolean {
  const { config, version, biome } = setupOf(dirname(file));
  return (config ?? version ?? biome) !== undefined;
}

/** Where the defaults of the project's prettier differ from those of ours. */
function defaultsOf(version = ""): Options {
  if (version.startsWith("1.")) return { trailingComma: "none", arrowParens: "avoid" };
  return version.startsWith("2.") ? { trailingComma: "es5" } : {};
}

/** Without a config file, other habits mean that prettier gets its options elsewhere, such as from ESLint. */
const looksLikeDefaults = ({ quote, semicolons, indent }: Style): boolean =>
  quote === '"' && semicolons && indent === "  ";

/** The prettier options for `file`. Rejects where its config is broken. */
export async function configuredLayout(file: string, style: Style): Promise<Layout> {
  const { config, version, biome, hasEditorConfig } = setupOf(dirname(file));
  if (biome && !config) return biome;
  // What a prettier config leaves out is prettier's default. An .editorconfig alone says nothing of quotes or semicolons.
  const defaults = config || (version && looksLikeDefaults(style)) ? defaultsOf(version) : layoutOf(style);
  // Prettier 1 cannot parse today's code.
  const installed = version && !version.startsWith("1.") ? installedCopy(dirname(file), "prettier") : undefined;
  const base = installed ? { ...defaults, installedAt: installed.root } : defaults;
  if (!config && !hasEditorConfig) return base;

  const { resolveConfig } = await import("prettier");
  const options = await resolveConfig(file, { config, editorconfig: hasEditorConfig });
  return { ...base, ...Object.fromEntries(Object.entries(options ?? {}).filter(([name]) => LAYOUT_OPTIONS.has(name))) };
}

export function layoutOf(style: Style): Options {
  const useTabs = style.indent === "\t";
  return {
    singleQuote: style.quote === "'",
    semi: style.semicolons,
    useTabs,
    tabWidth: useTabs ? 2 : style.indent.length,
    trailingComma: style.trailingCommas ? "all" : "none",
    bracketSpacing: style.bracketSpacing,
    printWidth: style.printWidth,
  };
}
