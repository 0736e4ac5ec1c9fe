import type { Options } from "prettier";
import { Memo } from "../../model/memo.js";
import { configuredLayout, layoutOf } from "./layout.js";
import { layOutPlain } from "./plain-layout.js";
import { runPrettier } from "./prettier.js";
import { scanLiterals } from "../../syntax/scan.js";
import type { Style } from "../../syntax/style.js";
import { isTypeScriptPath } from "../../workspace/extensions.js";

const MIN_PRINT_WIDTH = 40;
const BEFORE_STAMP = /\n\n(?=\/\/ toolstrict: |const toolSchemas)/;
const SEPARATOR = "// toolstrict-paragraph";

const formattedByLayout = new Memo<Memo<string>>(20);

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
  const indent = options.indent ?? "";
  const format = (layout: Options): Promise<string> => {
    const indentWidth = indent.replaceAll("\t", " ".repeat(layout.tabWidth ?? 2)).length;
    const width = layout.printWidth ?? 80;
    const settings: Options = {
      ...layout,
      printWidth: Math.max(width - indentWidth, Math.min(width, MIN_PRINT_WIDTH)),
      ...syntaxOf(file),
      endOfLine: "lf",
    };
    return formatParagraphs(code, settings);
  };

  const formatted = await configuredLayout(file, style)
    .then(format)
    .catch(() => format(layoutOf(style)));
  return indented(formatted, indent).replaceAll("\n", style.eol);
}

/** Embedded code is left alone, as it is part of a template's value. */
export const syntaxOf = (file: string): Options => ({
  parser: isTypeScriptPath(file) ? "babel-ts" : "babel",
  embeddedLanguageFormatting: "off",
});

/** Every generated module has the same helpers and most schemas are plain, so few paragraphs need prettier. */
async function formatParagraphs(code: string, settings: Options): Promise<string> {
  const layout = JSON.stringify(settings);
  const remembered = formattedByLayout.get(layout) ?? formattedByLayout.set(layout, new Memo(300));
  const paragraphs = code.split(BEFORE_STAMP);
  const known = paragraphs.map((paragraph) => layOutPlain(paragraph, settings) ?? remembered.get(paragraph));
  const fresh = paragraphs.filter((_, index) => known[index] === undefined).join(`\n\n${SEPARATOR}\n`);
  const results = known.includes(undefined)
    ? (await runPrettier(fresh, settings)).split(`\n${SEPARATOR}\n`).reverse()
    : [];
  const texts = paragraphs.map((paragraph, index) => {
    const text = known[index] ?? (results.pop() as string).trim();
    return known[index] !== undefined || paragraph.startsWith("// toolstrict: schema")
      ? text
      : remembered.set(paragraph, text);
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
