import type { File } from "@babel/types";
import type { ClientSwitches } from "../model/settings.js";
import type { Schema } from "../schema/types.js";
import type { ModuleKind } from "./module-kind.js";
import type { Formatter } from "./pieces.js";

export interface GuardEntry {
  key: string;
  /** Other names of the same tool. */
  aliases?: string[] | undefined;
  /** The hardened schema. */
  schema: Schema;
  /** Recorded in the stamp, and given back by `readGuard`. */
  without?: string[] | undefined;
}

export interface GuardOptions extends ModuleKind {
  /** The generated module, or with `inline` the user's file. */
  existing?: { text: string; ast: File } | undefined;
  entries: GuardEntry[];
  /** Keys that stay as they are, though they are not among `entries`. */
  keep?: string[] | undefined;
  zod: 3 | 4;
  /** The exact version, where it is known. */
  zodVersion?: string | undefined;
  /** Whether JavaScript needs types in comments. */
  checkJs?: boolean | undefined;
  clients: ClientSwitches;
  madeNames?: boolean | undefined;
  jsonText?: boolean | undefined;
  /** Writes a region of the user's file, which must bind `z` to Zod. */
  inline?: { taken: ReadonlySet<string>; z: string } | undefined;
  format: Formatter;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export interface WrittenGuard {
  /** The whole new text where there was a guard. Otherwise the new module, or the region to insert. Helpers are still to come. */
  text: string;
  /** What turns the existing text into `text`, in order and not overlapping. Empty where there was no guard. */
  edits: Splice[];
  /** The names to call. */
  parseInput: string;
  parseJson: string | undefined;
  /** The keys that are out of date and could not be updated, because of the user's edits. */
  blocked: string[];
}
