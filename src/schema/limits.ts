export const LIMITS = {
  /** Subschemas in one document. */
  subschemas: 20_000,
  /** Values inside `enum`, `const`, `default` and `examples` in one document. */
  values: 200_000,
  /** Levels of subschemas as written, and levels inside one value. */
  depth: 64,
  /** Levels of subschemas when references are followed. */
  referenceDepth: 256,
  /** Steps that the conversion of one document may take. */
  steps: 200_000,
} as const;

/** A schema is too big or too deep to convert, or refers to itself without end. */
export class SchemaLimitError extends Error {
  override name = "SchemaLimitError";
}
