import { isJsonObject } from "./json.js";
import { checkReferences, linkReferences } from "./normalise/link.js";
import { loosenAroundDroppedKeywords } from "./normalise/loosen.js";
import { readNode } from "./normalise/read-node.js";
import type { Reading } from "./normalise/reading.js";
import { DOCUMENT_URI } from "./normalise/uris.js";
import type { Draft, Json, Schema, SchemaProblem } from "./types.js";

/**
 * A well-formed copy of a schema in any dialect, and all that will not be enforced. Each `$ref` of the copy is a JSON
 * pointer that `resolveRef` can follow. Throws a `SchemaLimitError` past the `LIMITS`.
 */
export function normaliseSchema(
  raw: Json,
  options: { draft?: Draft } = {},
): { schema: Schema; problems: SchemaProblem[] } {
  const reading: Reading = {
    document: raw,
    draft: options.draft ?? declaredDraft(raw),
    isLiteral: options.draft !== undefined,
    problems: [],
    places: new Map(),
    weakened: new Set(),
    targets: new Map([[DOCUMENT_URI, []]]),
    dynamicAnchors: [],
    references: [],
    valueCount: 0,
  };
  const schema = readNode(raw, [], DOCUMENT_URI, reading);
  if (typeof schema === "object" && reading.references.length > 0) {
    linkReferences(schema, reading);
    checkReferences(schema, reading);
  }
  if (typeof schema === "object" && reading.weakened.size > 0) loosenAroundDroppedKeywords(schema, reading);
  return { schema, problems: reading.problems };
}

function declaredDraft(raw: Json): Draft | undefined {
  return isJsonObject(raw) && typeof raw.$schema === "string" && /draft-0[467]/.test(raw.$schema)
    ? "draft7"
    : undefined;
}
