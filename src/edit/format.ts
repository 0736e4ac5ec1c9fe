import type { Options } from "prettier";
import { scanLiterals } from "./scan.js";
import type { Style } from "./style.js";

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
const MIN_PRINT_WIDTH = 40;

/**
 * Formats generated statements as they should look in `file`. The result ends with a line ending.
 * `indent` goes before every line, the first included.
 */
export async function formatGenerated(
  code: string,
  file: string,
  style: Style,
  options: { indent?: string } = {},
): Promise<string> {
  const prettier = await import("prettier");
  const indent = options.indent ?? "";
  const format = (layout: Options): Promise<string> => {
    const indentWidth = indent.replaceAll("\t", " ".repeat(layout.tabWidth ?? 2)).length;
    const width = layout.printWidth ?? 80;
    return prettier.format(code, {
      ...layout,
      printWidth: Math.max(width - indentWidth, Math.min(width, MIN_PRINT_WIDTH)),
      parser: /\.[cm]?tsx?$/.test(file) ? "babel-ts" : "babel",
      endOfLine: "lf",
      embeddedLanguageFormatting: "off",
    });
  };

  const formatted = await configuredLayout(file, style)
    .then(format)
    .catch(() => format(layoutOf(style)));
  return indented(formatted, indent).replaceAll("\n", style.eol);
}

async function configuredLayout(file: string, style: Style): Promise<Options> {
  const prettier = await import("prettier");
  const [configFile, config] = await Promise.all([
    prettier.resolveConfigFile(file),
    prettier.resolveConfig(file, { editorconfig: true }),
  ]);
  const layout = Object.fromEntries(Object.entries(config ?? {}).filter(([name]) => LAYOUT_OPTIONS.has(name)));
  // What a prettier config leaves out is prettier's default. An .editorconfig alone says nothing of quotes or semicolons.
  return configFile === null ? { ...layoutOf(style), ...layout } : layout;
}

function layoutOf(style: Style): Options {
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

/** Lines inside a literal are part of its value and stay as they are. */
function indented(code: string, indent: string): string {
  if (indent === "") return code;
  const literals = scanLiterals(code).filter(
    ({ kind, start, end }) => kind !== "comment" && code.slice(start, end).includes("\n"),
  );
  return code.replace(/(?<![^\n])(?=[^\n])/g, (_, offset: number) =>
    literals.some(({ start, end }) => start < offset && offset < end) ? "" : indent,
  );
}
