import { type Schema as Checkable, dereference, format, validate } from "@cfworker/json-schema";
import { mapSubschemas } from "../../schema/harden/document.js";
import { isJsonObject } from "../../schema/json.js";
import { compilePattern } from "../../schema/patterns.js";
import type { Json, Schema } from "../../schema/types.js";

/** Says whether a hardened schema allows a call. It shares no code with the Zod that `fix` writes. */
export function createValidator(hardened: Schema): (args: Json) => boolean {
  const schema = withStandardKeywords(hardened) as Checkable | boolean;
  const lookup = dereference(schema);
  return (args) => validate(withoutPrototypes(args), schema, "2019-09", lookup).valid;
}

function withStandardKeywords(schema: Schema): Schema {
  if (typeof schema === "boolean") return schema;
  const {
    pattern,
    "x-patterns": added = [],
    "x-annotations": _,
    ...node
  } = mapSubschemas(schema, withStandardKeywords);
  const own = pattern === undefined ? undefined : compilePattern(pattern);
  const patterns = [...(own ? [own] : []), ...added.map(({ source, flags }) => new RegExp(source, flags))];
  if (patterns.length > 0) node.allOf = [...(node.allOf ?? []), ...patterns.map(asFormat)];
  if (node["x-unenforced"]?.includes("oneOf") && node.oneOf) {
    node.allOf = [...(node.allOf ?? []), { anyOf: node.oneOf }];
    delete node.oneOf;
  }
  return node["x-nullable"] ? { $defs: node.$defs ?? {}, anyOf: [{ ...node, $defs: {} }, { type: "null" }] } : node;
}

/** The library compiles each `pattern` with the `u` flag, which real patterns often break. */
function asFormat(pattern: RegExp): Schema {
  format[String(pattern)] = (text) => pattern.test(text);
  return { format: String(pattern) };
}

/** The library would find a property named `constructor` in every object. */
function withoutPrototypes(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withoutPrototypes(item)]);
  return Object.setPrototypeOf(Object.fromEntries(entries), null) as Json;
}
