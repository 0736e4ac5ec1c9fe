import type { ObjectExpression } from "@babel/types";
import type { FixSession } from "../fix/session.js";
import type { JsonObject, Pointer, Schema, SchemaProblem } from "../schema/types.js";
import type { EventOf } from "../interpret/events.js";
import type { At } from "../syntax/parse.js";
import type { Trace } from "../interpret/trace.js";
import type { Value } from "../interpret/values.js";
import type { Amendment } from "./amendment.js";
import type { Config } from "./settings.js";

/** Something that could not be worked out, with the expression that stopped it. */
export interface Limitation {
  at: At;
  message: string;
  advice: string;
  /** What it means for the tool: a part of it stays open, its guard can be got round, or it is left alone. */
  effect: "part-open" | "bypass" | "skipped";
  /** Whether what is unknown is a parameter of a function that nothing was seen to call. */
  awaitsCaller?: boolean;
}

export const skipped = (at: At, message: string, advice: string): Limitation => ({
  at,
  message,
  advice,
  effect: "skipped",
});

export const emptySite = (framework: string, at: At): Site => ({
  framework,
  at,
  tools: [],
  limitations: [],
  unlisted: [],
  advertisesStrictness: false,
});

/** A site that has only what could not be worked out. */
export const skippedSite = (limitation: Limitation, framework = "untraced"): Site => ({
  ...emptySite(framework, limitation.at),
  limitations: [limitation],
});

/** A tool's schema as JSON Schema, whatever it is written in, with the way back to its source. */
export interface ToolSchema {
  /** Normalised. What could not be worked out is left open. */
  json: Schema;
  language: "json-schema" | "zod";
  problems: SchemaProblem[];
  limitations: Limitation[];
  /** The source of a node, or of the nearest one around it that has a source. */
  locate(pointer: Pointer): At;
  /** Sets keywords of one node, for this tool alone. A keyword set to null is removed. */
  amend(pointer: Pointer, keywords: JsonObject): Amendment;
  /** The object literals behind a node, each with how many nodes of all tools it stands for. */
  literals?(pointer: Pointer): { at: At<ObjectExpression>; use: string; uses: number }[];
}

/** A call of a validator or of our guard that does not count, with the reason as a clause. */
export interface RejectedCheck {
  at: At;
  reason: string;
}

/** A check by a library, in the handler or in the framework. */
export interface LibraryValidation {
  by: "library";
  at: At;
  library: string;
  validator?: Value;
  /** What it enforces, where that can be read. */
  schema?: ToolSchema;
  /** The handler's calls of it. There are none where the framework makes the check. */
  checks?: EventOf<"validate">[];
  /** Further checks that every call must pass. */
  later?: LibraryValidation[];
}

/** What checks a tool's arguments before its handler uses them. */
export type Validation =
  | { by: "nothing"; rejected?: RejectedCheck[] }
  /** The SDK cannot use what it was given, such as JSON Schema. */
  | { by: "ignored-schema"; at: At }
  /** Our generated guard, with the stamp of the tool's schema in it. */
  | { by: "guard"; at: At; key: string; source: string | undefined; isEdited(): boolean; without: string[] }
  | LibraryValidation
  /** There is no handler to look at, as for a definition in a JSON file. */
  | { by: "unknown" };

/** A mistake in how a schema is handed to its library, such as a misnamed key. */
export interface Misuse {
  at: At;
  message: string;
  advice: string;
}

export interface Tool {
  /** A part that is made at run time is written as in a template. */
  name: string;
  at: At;
  description?: string;
  /** What callers are told. Undefined where it could not be worked out at all. */
  schema: ToolSchema | undefined;
  /** How the handler uses the arguments. Undefined where there is no handler to follow. */
  trace: Trace | undefined;
  validation: Validation;
  misuse?: Misuse;
  limitations: Limitation[];
}

export interface UnlistedName {
  /** Undefined where names that the source does not spell out are served. */
  name: string | undefined;
  at: At;
  /** Whether its handler works with arguments that nothing has checked. */
  usesArguments: boolean;
}

/** A place where calls enter, with the tools that it serves. */
export interface Site {
  framework: string;
  at: At;
  /** Where `at` is in another package of the workspace: the import that leads there. */
  importedAt?: At;
  tools: Tool[];
  /** What could not be worked out and belongs to no known tool. */
  limitations: Limitation[];
  /** Names that it serves and does not list. */
  unlisted: UnlistedName[];
  /** Whether the provider accepts `additionalProperties: false` in what is advertised. */
  advertisesStrictness: boolean;
  /** Tools whose roots one change to the site closes together, with what to do where that change cannot be made. */
  rawShapes?: { tools: Tool[]; obstacle(): string | undefined };
  /** Why `protect` cannot work here, with what to do instead. */
  obstacle?: string;
  /** Set where `protect` can check calls with the Zod that a tool advertises. Says why it cannot for one tool. */
  obstacleToOwnZod?(tool: Tool, config: Config): string | undefined;
  /** Plans the edits that enforce these tools' schemas. */
  protect?(tools: Tool[], session: FixSession): Promise<void>;
}
