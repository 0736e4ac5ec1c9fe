import { EXTENSIONS, type Json, type JsonObject, type Schema, type SchemaObject } from "../types.js";
import { targetOf } from "./analyse.js";
import { call, type Context, type Expression, type Keyword } from "./context.js";
import { literal } from "./text.js";

/** Adds `.optional()` and what only clients see. A default is shown, never applied. */
export function annotate(expression: Expression, schema: Schema, context: Context, isOptional: boolean): Expression {
  const { advertised, descriptions = advertised, zod } = context.options;
  let code = isOptional ? `${expression.code}.optional()` : expression.code;
  const notes = descriptions || advertised ? notesOf(schema, context) : {};
  code += showKeywords(notes, ["title", "default", "examples", "x-annotations"], context);
  if (descriptions && notes.description) code += `.describe(${literal(notes.description)})`;
  if (advertised && zod === 3 && isOptional && notes.default !== undefined)
    code = call(context, "showDefault", code, literal(notes.default));
  return { code, hasShape: expression.hasShape && !isOptional };
}

/** The call that makes Zod 4 advertise keywords that it cannot tell from the code. */
export function showKeywords(node: SchemaObject, keywords: readonly Keyword[], { options }: Context): string {
  if (!options.advertised || options.zod === 3) return "";
  const shown: JsonObject = keywords.includes("x-annotations") ? { ...node["x-annotations"] } : {};
  for (const keyword of keywords) {
    if (node[keyword] === undefined || keyword.startsWith("x-") || keyword === "$ref") continue;
    const text = JSON.stringify(node[keyword], (key, value: unknown) => (EXTENSIONS.has(key) ? undefined : value));
    // The definitions that a reference names are not advertised.
    if (!text.includes('"$ref":')) shown[keyword] = JSON.parse(text) as Json;
  }
  return Object.keys(shown).length > 0 ? `.meta(${literal(shown)})` : "";
}

function notesOf(schema: Schema | undefined, context: Context): SchemaObject {
  if (typeof schema !== "object") return {};
  return schema.$ref === undefined ? schema : { ...notesOf(targetOf(schema, context), context), ...schema };
}
