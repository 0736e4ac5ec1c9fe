import { lineStart } from "./lines.js";
import { scanLiterals } from "./scan.js";

export interface Style {
  quote: '"' | "'";
  semicolons: boolean;
  /** One level: a tab or some spaces. */
  indent: string;
  eol: "\n" | "\r\n";
  trailingCommas: boolean;
  /** `{ a }` rather than `{a}`. */
  bracketSpacing: boolean;
  printWidth: number;
}

/** A file's habits show long before this. */
const SAMPLE_LENGTH = 64 * 1024;

export function detectStyle(text: string): Style {
  const sample = text.slice(0, SAMPLE_LENGTH);
  const { code, quotes } = maskLiterals(sample);
  const lines = code
    .split("\n")
    .map((line) => line.trimEnd())
    .filter(Boolean);
  const body = lines.join("\n");
  return {
    quote: quotes["'"] > quotes['"'] ? "'" : '"',
    semicolons: usesSemicolons(lines),
    indent: indentOf(lines),
    eol: count(sample, /\r\n/g) * 2 > count(sample, /\n/g) ? "\r\n" : "\n",
    trailingCommas: count(body, /,\n\s*[}\]]/g) >= count(body, /^\s*[\w$"]+: .*[^,;{[(\n]\n\s*\}/gm),
    bracketSpacing: count(body, /\{ [\w$".]/g) >= count(body, /\{[\w$".]/g),
    printWidth: printWidthOf(sample),
  };
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Drops comments and turns every literal into `""`, so that only the code's own layout is left. */
function maskLiterals(text: string): { code: string; quotes: Record<Style["quote"], number> } {
  const quotes = { '"': 0, "'": 0 };
  let code = "";
  let offset = 0;
  for (const { kind, start, end } of scanLiterals(text)) {
    code += text.slice(offset, start) + (kind === "comment" ? "" : '""');
    offset = end;
    // A string that holds a quote had no free choice.
    if (kind === "string" && !/["']/.test(text.slice(start + 1, end - 1))) quotes[text[start] as Style["quote"]]++;
  }
  return { code: code + text.slice(offset), quotes };
}

function usesSemicolons(lines: string[]): boolean {
  let balance = 0;
  for (const [index, line] of lines.entries()) {
    if (line.endsWith(";")) balance++;
    else if (
      /^\s*(?:import|export|const|let|var|return|throw|await|[\w$.]+\(|\}\))/.test(line) &&
      /[\w$")\]]/.test(line.slice(-1)) &&
      !/^\s*(?:[.?:|&+{)\]]|\}[,)\]])/.test(lines[index + 1] ?? "")
    ) {
      balance--;
    }
  }
  return balance >= 0;
}

/** The most common step inwards after an opening bracket. */
function indentOf(lines: string[]): string {
  const votes = new Map<string, number>();
  for (const [index, line] of lines.entries()) {
    if (!"{[(".includes(line.slice(-1))) continue;
    const outer = indentAt(line, 0);
    const inner = indentAt(lines[index + 1] ?? "", 0);
    const step = inner.startsWith(outer) ? inner.slice(outer.length).replace(/.*\t.*/, "\t") : "";
    if (step !== "" && step.length <= 8) votes.set(step, (votes.get(step) ?? 0) + 1);
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "  ";
}

/** The narrowest usual width that the file keeps to, judged by lines that could have been broken. */
function printWidthOf(text: string): number {
  const lines = text.split(/\r?\n/);
  const breakable = lines.filter(
    (line) => line.length > 80 && /^\s*[^\s/*].*(?:["'\])}], \S|\(\w+, | => |: \{ )/.test(line.slice(0, 200)),
  );
  const keepsTo = (width: number): boolean =>
    breakable.filter((line) => line.length > width).length <= lines.length / 200;
  // A few short lines are no evidence of a narrow limit.
  return (lines.length < 40 ? [100] : [80, 100]).find(keepsTo) ?? 120;
}

/** The leading whitespace of the line that holds `offset`. */
export function indentAt(text: string, offset: number): string {
  const leading = /\uFEFF?([ \t]*)/y;
  leading.lastIndex = lineStart(text, offset);
  return leading.exec(text)?.[1] ?? "";
}

/** A string literal for `value`, with control, line-separating and direction-changing characters escaped. */
export function quoted(value: string, style: Pick<Style, "quote">): string {
  const json = JSON.stringify(value).replace(
    /[\u007F-\u009F\u2028-\u202E\u2066-\u2069\uFEFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  if (style.quote === '"') return json;
  const swapped: Record<string, string> = { '\\"': '"', "'": "\\'" };
  return `'${json.slice(1, -1).replace(/\\.|'/g, (part) => swapped[part] ?? part)}'`;
}
