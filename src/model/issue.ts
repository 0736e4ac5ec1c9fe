import type { ArgumentPath, JsonObject, Pointer } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import type { Severity } from "./audit.js";
import type { RuleId } from "./rule-ids.js";
import type { Remark } from "./site.js";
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
  /** Writes the module of a connection guard afresh. */
  | { do: "renew-guard" }
  | { do: "amend"; schema: ToolSchema; changes: SchemaChange[] }
  /** The same for a change that adds fields, whose names the schema's TypeScript type need not admit. */
  | { do: "declare"; schema: ToolSchema; change: SchemaChange }
  | { do: "clone-merge"; call: MergeCall; isObject: boolean; mayBeAbsent: boolean }
  /** `isString` says that its type is sure to be one. */
  | { do: "encode"; at: At; isString: boolean }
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

/** How a guard at the server's connection closes an issue. */
export interface GuardRemedy {
  /** It `replaces` the fix, and is called for where that cannot be made. Or it `joins` the fix, whose edits stay. */
  role: "replaces" | "joins";
  /** Set where the issue alone is no reason to add a guard. */
  isOptional?: boolean;
  /** Why the guard is chosen even where the fix can be made. */
  whyPreferred?: string;
  /** What the maintainer should check before merging, where there is no fix in the source to say it. */
  review?: string;
  /** The hardening that does it, which a guard can be written without. */
  needs?: "open-object" | "loose-id";
  /** The argument that the guard must be told is a file path. */
  filePath?: ArgumentPath;
  /** What is still to be said once the guard is there, perhaps with an unsafe fix. */
  leaves?: { message: string; severity: Severity; advice: string; fix?: Fix };
}

export interface Remedy {
  guard?: GuardRemedy;
  fix?: Fix;
  advice?: string;
  coveredBy?: RuleId;
}

export interface Issue extends Remark, Remedy {
  /** Where it differs from the rule's own. */
  severity?: Severity;
  /** For an issue of a site: the name that it is about, if any. */
  tool?: string;
  /** Of a tool's issues with one key, one is reported: the first that can be fixed, while there is one. */
  key?: string;
}
