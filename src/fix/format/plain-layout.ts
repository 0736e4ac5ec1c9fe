import type { Options } from "prettier";
import { parsePlain, type Plain, type PlainCall } from "./plain-syntax.js";

type Chain = Extract<Plain, { kind: "chain" }>;

const DECLARATION = /^(\/\/ toolstrict: .*\S\n|(?=const toolSchemas))((?:export )?const \w+ = )([^]*);\n?$/;

/**
 * Lays out a stamped declaration as prettier would, in a small part of the time.
 * Undefined where it is not plain or does not fit the width: that is left to prettier.
 */
export function layOutPlain(paragraph: string, options: Options): string | undefined {
  const [, stamp, before = "", code] = DECLARATION.exec(paragraph) ?? [];
  const value = code === undefined ? undefined : parsePlain(code);
  if (!value) return undefined;
  const printer = new Printer(options);
  printer.print(before, value, options.semi === false ? "" : ";", 0);
  return printer.isSure ? stamp + printer.lines.join("\n") : undefined;
}

/** Prettier's test of an argument. A chain of three calls or more is split if one of its arguments fails it. */
function isSimple(value: Plain, depth: number): boolean {
  if (depth === 0) return false;
  const isSimplePart = (part: Plain): boolean => isSimple(part, depth - 1);
  if (value.kind === "array") return value.items.every(isSimplePart);
  if (value.kind === "object") return value.entries.every(([, part]) => isSimplePart(part));
  return value.calls.every(({ args }) => args.length <= depth && args.every(isSimplePart));
}

const sizeOf = (value: Plain): number =>
  value.kind === "array" ? value.items.length : value.kind === "object" ? value.entries.length : 0;

/** Whether it takes several lines, however wide they may be. */
function mustBreak(value: Plain): boolean {
  if (value.kind === "object") return value.entries.some(([, part]) => mustBreak(part));
  if (value.kind === "array") {
    const { items } = value;
    const isTable = items.length > 1 && items.every((item) => item.kind === items[0]?.kind && sizeOf(item) > 1);
    return isTable || items.some(mustBreak);
  }
  const isLong = value.calls.length > 2;
  return value.calls.some(({ args }) => args.some((arg) => (isLong && !isSimple(arg, 2)) || mustBreak(arg)));
}

class Printer {
  readonly lines: string[] = [];
  /** Cleared where prettier has choices that are not copied here. */
  isSure = true;

  constructor(private readonly options: Options) {}

  /** Prints a value with the text that shares its first and its last line. */
  print(before: string, value: Plain, after: string, level: number): void {
    if (!mustBreak(value) && this.#addIfItFits(before + this.#flat(value) + after, level)) return;
    if (value.kind === "chain") this.#chain(before, value, after, level);
    else this.#list(before, value, after, level);
  }

  #flat(value: Plain): string {
    if (value.kind === "array") return `[${value.items.map((item) => this.#flat(item)).join(", ")}]`;
    if (value.kind === "object") {
      const entries = value.entries.map(([key, part]) => key + this.#flat(part)).join(", ");
      return entries === "" || this.options.bracketSpacing === false ? `{${entries}}` : `{ ${entries} }`;
    }
    let text = this.options.singleQuote ? value.head.replaceAll('"', "'") : value.head;
    for (const { method, args } of value.calls) text += `${method}(${args.map((arg) => this.#flat(arg)).join(", ")})`;
    return text;
  }

  #chain(before: string, { head, calls }: Chain, after: string, level: number): void {
    const [first] = calls;
    const last = calls.at(-1);
    // A name in capitals keeps its first call on its line, and a last call that must break may keep all of them.
    if (!first || !last || /^[A-Z]/.test(head) || (first !== last && last.args.some(mustBreak))) this.isSure = false;
    else if (first === last) {
      // A call with nothing to spread over lines may move below its key.
      this.isSure &&= first.args.some((arg) => (arg.kind === "chain" ? arg.calls.length : sizeOf(arg)) > 0);
      this.#brokenCall(before + head, first, after, level);
    } else {
      this.#add(before + head, level);
      for (const call of calls) {
        const alone: Chain = { kind: "chain", head: "", calls: [call] };
        const end = call === last ? after : "";
        if (mustBreak(alone) || !this.#addIfItFits(this.#flat(alone) + end, level + 1)) {
          this.#brokenCall("", call, end, level + 1);
        }
      }
    }
  }

  #brokenCall(before: string, { method, args }: PlainCall, after: string, level: number): void {
    const [first] = args;
    if (args.length === 1 && first && first.kind !== "chain") {
      return this.#list(`${before}${method}(`, first, `)${after}`, level);
    }
    this.isSure &&= args.length > 0 && args.every(({ kind }) => kind === "chain");
    const hasComma = (this.options.trailingComma ?? "all") === "all";
    this.#add(`${before}${method}(`, level);
    args.forEach((arg, index) => this.print("", arg, hasComma || index < args.length - 1 ? "," : "", level + 1));
    this.#add(`)${after}`, level);
  }

  #list(before: string, value: Exclude<Plain, Chain>, after: string, level: number): void {
    const isArray = value.kind === "array";
    const entries = isArray ? value.items.map((item) => ["", item] as const) : value.entries;
    // Numbers are filled into lines like words.
    const areNumbers = isArray && value.items.every((item) => item.kind === "chain" && /^[-\d]/.test(item.head));
    this.isSure &&= entries.length > 0 && !areNumbers;
    const hasComma = this.options.trailingComma !== "none";
    this.#add(before + (isArray ? "[" : "{"), level);
    entries.forEach(([key, part], index) =>
      this.print(key, part, hasComma || index < entries.length - 1 ? "," : "", level + 1),
    );
    this.#add((isArray ? "]" : "}") + after, level);
  }

  #add(text: string, level: number): void {
    this.isSure &&= this.#addIfItFits(text, level);
  }

  #addIfItFits(text: string, level: number): boolean {
    const { printWidth = 80, tabWidth = 2, useTabs } = this.options;
    if (level * tabWidth + text.length > printWidth) return false;
    this.lines.push((useTabs ? "\t".repeat(level) : " ".repeat(level * tabWidth)) + text);
    return true;
  }
}
