import type { Draft, Json, Pointer, SchemaObject, SchemaProblem } from "../types.js";

/** A node, with the URI that its references are relative to. */
export interface Place {
  node: SchemaObject;
  pointer: Pointer;
  base: string;
}

/** What is gathered while one document is read. */
export interface Reading {
  document: Json;
  draft: Draft | undefined;
  /** Whether the caller named the draft, so that a schema that nothing can pass is taken at its word. */
  isLiteral: boolean;
  problems: SchemaProblem[];
  places: Map<SchemaObject, Place>;
  /** Nodes that accept more than was meant, because a keyword was dropped. */
  weakened: Set<SchemaObject>;
  /** Where each `$id` and anchor is, by its URI. */
  targets: Map<string, Pointer>;
  dynamicAnchors: string[];
  references: { place: Place; keyword: "$ref" | "$dynamicRef"; ref: string }[];
  valueCount: number;
}

export function reportDropped(
  reading: Reading,
  { node, pointer }: Place,
  keyword: string,
  reason: string,
  kind: SchemaProblem["kind"] = "malformed",
): void {
  reading.problems.push({ kind, pointer, keyword, reason });
  reading.weakened.add(node);
}

/** A user's text, short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
