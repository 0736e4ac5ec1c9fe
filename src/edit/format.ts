import type { Options } from "prettier";
import { configuredLayout, layoutOf } from "./layout.js";
import { scanLiterals } from "./scan.js";
import type { Style } from "./style.js";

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
  const [prettier, ...plugins] = await Promise.all([
    import("prettier/standalone"),
    import("prettier/plugins/babel"),
    import("prettier/plugins/estree"),
  ]);
  const indent = options.indent ?? "";
  const format = (layout: Options): Promise<string> => {
    const indentWidth = indent.replaceAll("\t", " ".repeat(layout.tabWidth ?? 2)).length;
    const width = layout.printWidth ?? 80;
    return prettier.format(code, {
      ...layout,
      plugins,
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
