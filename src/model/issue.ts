import type { JsonObject, Pointer } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import type { Severity } from "./audit.js";
import type { RuleId } from "./rule-ids.js";
import type { ToolSchema } from "./tool-schema.js";
import type { MergeCall, Query } from "./usage.js";

/** Sets keywords of one node, for one tool alone. A keyword set to null is removed. */
export interface SchemaChange {
  pointer: Pointer;
  keywords: JsonObject;
}

/** What a rule wants done. Only `src/fix` knows how, and whether it can be. */
export type Intent =
  /** Has the site enforce the tool's schema, or bring its guard up to date. */
  | { do: "enforce" }
  | { do: "amend"; schema: ToolSchema; changes: SchemaChange[] }
  /** Adds fields to the object at `pointer`. */
  | { do: "declare"; schema: ToolSchema; pointer: Pointer; properties: JsonObject; isFirst: boolean }
  | { do: "clone-merge"; call: MergeCall; isObject: boolean; mayBeAbsent: boolean }
  | { do: "bind-sql"; query: Query }
  | { do: "never-default"; at: At };

/**
 * Fixing goes in passes, each on a fresh analysis: first every edit that overlaps no other, then enforcement.
 * So a fix that changes the advertised schema needs to do no more: the Zod follows from it.
 */
export interface Fix {
  intent: Intent;
  /** Done as well, where it can be. */
  also?: Intent;
  unsafe?: boolean;
  /** What the maintainer should check before merging. */
  review?: string;
  /** The advice where the schema cannot be changed. A colon and the reason follow it. */
  byHand?: string;
  /** Takes the place of the whole remedy where the intent cannot be carried out. */
  otherwise?: Remedy;
}

export interface Remedy {
  fix?: Fix;
  advice?: string;
  coveredBy?: RuleId;
}

export interface Issue extends Remedy {
  at: At;
  message: string;
  field?: string;
  /** Where it differs from the rule's own. */
  severity?: Severity;
  /** For an issue of a site: the name that it is about, if any. */
  tool?: string;
  /** Of a tool's issues with one key, one is reported: the first that can be fixed, while there is one. */
  key?: string;
}
