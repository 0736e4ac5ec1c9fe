import { isJsonObject } from "../json.js";
import { tryRegExp } from "../patterns.js";
import type { Json } from "../types.js";
import { capitalised } from "../wording.js";

/** A JavaScript literal. Whatever a user wrote reaches the output through this file only. */
export function literal(value: Json): string {
  if (Array.isArray(value)) return list(value.map(literal));
  if (!isJsonObject(value)) {
    return JSON.stringify(value).replace(
      /[\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
      (mark) => `\\u${mark.charCodeAt(0).toString(16)}`,
    );
  }
  return record(Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, literal(item)]])));
}

export function list(items: readonly string[]): string {
  return `[${items.join(", ")}]`;
}

export function record(entries: readonly (readonly [key: string, code: string])[]): string {
  return entries.length === 0 ? "{}" : `{ ${entries.map(([key, code]) => `${propertyKey(key)}: ${code}`).join(", ")} }`;
}

export function propertyKey(key: string): string {
  // Unless it is computed, this key would set the prototype of the literal.
  if (key === "__proto__") return '["__proto__"]';
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : literal(key);
}

export function regexLiteral({ source, flags }: RegExp): string {
  // TypeScript checks a literal against its own grammar and the project's target, so only plain ones are written out.
  const isPlain =
    /^[ -~]*$/.test(source) && !/\(\?<|\\\d/.test(source) && tryRegExp(source.replaceAll("\\-", "\\x2d"), "u");
  const needsUnicode =
    /\\[pPuSWD]|\[\^|[^ -~]/.test(source) || source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, "").includes(".");
  const kept = needsUnicode ? flags : flags.replace("u", "");
  return isPlain ? `/${source}/${kept}` : `new RegExp(${literal(source)}${kept ? `, ${literal(kept)}` : ""})`;
}

/** The start of an identifier, made of the letters and digits in a user's name. */
export function pascalCase(name: string): string {
  const words = name.slice(0, 60).match(/[A-Za-z\d]+/g) ?? [];
  const joined = words.map(capitalised).join("");
  return /^[A-Z]/.test(joined) ? joined : `Value${joined}`;
}
