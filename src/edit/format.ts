import type { Options } from "prettier";
import { Memo } from "../model/memo.js";
import { configuredLayout, layoutOf } from "./layout.js";
import { scanLiterals } from "./scan.js";
import type { Style } from "./style.js";

const MIN_PRINT_WIDTH = 40;
const BEFORE_STAMP = /\n\n(?=\/\/ toolstrict: )/;
const SEPARATOR = "// toolstrict-paragraph";

const formattedParagraphs = new Memo<string>(1000);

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
    const settings: Options = {
      ...layout,
      printWidth: Math.max(width - indentWidth, Math.min(width, MIN_PRINT_WIDTH)),
      parser: /\.[cm]?tsx?$/.test(file) ? "babel-ts" : "babel",
      endOfLine: "lf",
      embeddedLanguageFormatting: "off",
    };
    return formatParagraphs(code, JSON.stringify(settings), (text) => prettier.format(text, { ...settings, plugins }));
  };

  const formatted = await configuredLayout(file, style)
    .then(format)
    .catch(() => format(layoutOf(style)));
  return indented(formatted, indent).replaceAll("\n", style.eol);
}

/** Every generated module has the same helpers, so across a monorepo most paragraphs have been formatted before. */
async function formatParagraphs(
  code: string,
  layout: string,
  format: (text: string) => Promise<string>,
): Promise<string> {
  const paragraphs = code.split(BEFORE_STAMP);
  const known = paragraphs.map((paragraph) => formattedParagraphs.get(layout + paragraph));
  const fresh = paragraphs.filter((_, index) => known[index] === undefined);
  const results =
    fresh.length > 0 ? (await format(fresh.join(`\n\n${SEPARATOR}\n`))).split(`\n${SEPARATOR}\n`).reverse() : [];
  const texts = paragraphs.map((paragraph, index) => {
    const text = known[index] ?? (results.pop() as string).trim();
    return known[index] !== undefined || paragraph.startsWith("// toolstrict: schema")
      ? text
      : formattedParagraphs.set(layout + paragraph, text);
  });
  return `${texts.join("\n\n")}\n`;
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
