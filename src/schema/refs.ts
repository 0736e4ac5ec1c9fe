import type { Pointer, Schema } from "./types.js";

export function pointerToRef(pointer: Pointer): string {
  const escape = (key: string): string => key.replaceAll("~", "~0").replaceAll("/", "~1").replaceAll("%", "%25");
  return ["#", ...pointer.map(escape)].join("/");
}

/** The pointer in a `$ref` such as `#/$defs/user`. After `normaliseSchema` every `$ref` has that form. */
export function refToPointer(ref: string): Pointer | undefined {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  return decodePercents(ref)
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function valueAt(document: unknown, pointer: Pointer): unknown {
  let value = document;
  for (const key of pointer) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

/** The node that a `$ref` of a normalised schema names. */
export function resolveRef(root: Schema, ref: string): Schema | undefined {
  const pointer = refToPointer(ref);
  return pointer && (valueAt(root, pointer) as Schema | undefined);
}

export function decodePercents(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
