import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Options } from "prettier";
import { perRun } from "../../workspace/cache.js";
import { manifestIn } from "../../workspace/manifest.js";
import type { Style } from "../../syntax/style.js";

/** What is taken from a user's config. Plugins, pragmas and ranges are for whole files of their own, not for our fragments. */
const LAYOUT_OPTIONS = new Set([
  "arrowParens",
  "bracketSpacing",
  "experimentalOperatorPosition",
  "experimentalTernaries",
  "objectWrap",
  "printWidth",
  "quoteProps",
  "semi",
  "singleQuote",
  "tabWidth",
  "trailingComma",
  "useTabs",
]);

const CONFIG_NAME = /^(?:\.prettierrc(?:\.(?:json5?|ya?ml|toml|[cm]?[jt]s))?|prettier\.config\.[cm]?[jt]s)$/;

/** The nearest prettier config, and whether there is an .editorconfig. Prettier's own search outlasts the formatting. */
const configsAbove = perRun((folder): { prettier?: string; editor: boolean } => {
  const above = dirname(folder) === folder ? { editor: false } : configsAbove(dirname(folder));
  const names = namesIn(folder);
  const own = manifestIn(folder)?.data.prettier ? "package.json" : names.find((name) => CONFIG_NAME.test(name));
  return {
    prettier: own === undefined ? above.prettier : join(folder, own),
    editor: above.editor || names.includes(".editorconfig"),
  };
});

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A folder above the project need not be readable.
    return [];
  }
}

/** The prettier options for `file`. Rejects where its config is broken. */
export async function configuredLayout(file: string, style: Style): Promise<Options> {
  const present = configsAbove(dirname(file));
  if (!present.prettier && !present.editor) return layoutOf(style);

  const { resolveConfig } = await import("prettier");
  const config = await resolveConfig(file, { config: present.prettier, editorconfig: present.editor });
  const layout = Object.fromEntries(Object.entries(config ?? {}).filter(([name]) => LAYOUT_OPTIONS.has(name)));
  // What a prettier config leaves out is prettier's default. An .editorconfig alone says nothing of quotes or semicolons.
  return present.prettier ? layout : { ...layoutOf(style), ...layout };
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
