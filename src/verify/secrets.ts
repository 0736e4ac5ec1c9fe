import { escapeRegExp } from "../syntax/escape-regexp.js";
import { UsageError } from "../workspace/usage-error.js";

/** Shorter values, such as `1`, are in every text by chance. */
const SHORTEST = 4;
/** Settings that tell nothing, and are also ordinary words of an answer. */
const COMMON = /^(?:true|false|null|error|warn|warning|info|debug|test|development|production)$/i;
const PLACEHOLDER = /\{\{env:([^{}]+?)(?::(url|json|base64))?\}\}/g;

const ENCODINGS = {
  url: encodeURIComponent,
  json: (value: string) => JSON.stringify(value).slice(1, -1),
  base64: (value: string) => Buffer.from(value).toString("base64"),
};

/** Swaps the values of the server's environment for placeholders, such as `{{env:API_KEY}}`, and back. */
export class Secrets {
  private readonly values = new Map<string, string>();
  private readonly placeholders = new Map<string, string>();
  private pattern: RegExp | undefined;

  add(environment: Record<string, string | undefined>): void {
    for (const [name, value = ""] of Object.entries(environment)) {
      if (this.values.has(name)) continue;
      this.values.set(name, value);
      if (!isTelling(value)) continue;
      this.hideAs(`{{env:${name}}}`, value);
      for (const [form, encode] of Object.entries(ENCODINGS)) this.hideAs(`{{env:${name}:${form}}}`, encode(value));
    }
    const texts = [...this.placeholders.keys()].toSorted((a, b) => b.length - a.length);
    const sources = texts.map(escapeRegExp);
    if (sources.length > 0) this.pattern = new RegExp(sources.join("|"), "g");
  }

  private hideAs(placeholder: string, text: string): void {
    if (!this.placeholders.has(text)) this.placeholders.set(text, placeholder);
  }

  hide = (text: string): string =>
    this.pattern ? text.replace(this.pattern, (found) => this.placeholders.get(found)!) : text;

  /** `file` is the saved file that the text comes from. */
  reveal(text: string, file: string): string {
    return text.replace(PLACEHOLDER, (_, name: string, form?: keyof typeof ENCODINGS) => {
      const value = this.values.get(name);
      if (value === undefined) throw new UsageError(`${file} was saved with --env ${name}. Give that again.`);
      return form ? ENCODINGS[form](value) : value;
    });
  }
}

const isTelling = (value: string): boolean => value.length >= SHORTEST && !COMMON.test(value);

/** A copy of a JSON value in which each key and string has gone through `change`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as T;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)])) as T;
}
