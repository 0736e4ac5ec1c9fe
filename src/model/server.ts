import type { GuardOptions } from "../runtime/options.js";
import type { Schema } from "../schema/types.js";
import type { At } from "../syntax/parse.js";
import type { Site, Tool } from "./site.js";

/** The place where an MCP server is made, which is where its connection can be guarded. */
export interface Server {
  at: At;
  /** What `guardTools` is to be given. */
  target:
    /** The expression at `at`: a server, or the transport of one that is out of sight. */
    | "expression"
    /** The first parameter of the function at `at`, to which a framework hands each server that it makes. */
    | "parameter"
    /** The same, where the expression at `at` only names that function. */
    | "callback"
    /** FastMCP's class of sessions, since it makes a server for each. */
    | "fastmcp-sessions"
    /** Nothing in the source stands for the server. */
    | "none";
  /** Whether a dependency lists its tools, and so has a validator of its own for them. */
  isOfDependency: boolean;
  /** Whether a file of the project's own makes it, and that file is not there, as before a build. */
  isOfMissingFile?: boolean;
  guard?: ConnectionGuard;
  /** For the SDK's own McpServer, made here or by mcp-handler: whether it is handed to `CLOSING_HELPER` as soon as it is made. */
  rawShapes?: "open" | "closed" | undefined;
}

/** The helper that makes a server's raw shapes refuse unknown keys. */
export const CLOSING_HELPER = "refuseUnknownKeys";

/** A call of `guardTools`, with what its module does. */
export interface ConnectionGuard {
  at: At;
  /** The module's path. */
  module: string;
  /** `lost` is a module that is blank or gone, and can be written afresh. A `doubtful` one is the user's work. */
  state: "refusing" | "observing" | "lost" | "doubtful";
  /** Why it is lost or doubtful, as a sentence. */
  problem?: string;
  options: Omit<GuardOptions, "log">;
  /** Whether an option was added by hand, and the module has yet to get the code for it. */
  lacksCode?: boolean;
  /** Whether its options are out of toolstrict's hands: they were edited, or a later release wrote them. */
  keeper?: "user" | "later-release";
}

/** Whether every call that enters at a site passes a guard that refuses bad ones. */
export const isGuarded = ({ servers = [] }: Site): boolean =>
  servers.length > 0 && servers.every(({ guard }) => guard?.state === "refusing");

/** The guard goes by the list, so it is of no use where calls have another name, or the list has no schema for them. */
export function isListedInFull({ validation, misuse, hasOtherNames, schema }: Tool): boolean {
  if (validation.by === "ignored-schema" || misuse || hasOtherNames) return false;
  const hidesSchema = validation.by === "library" && validation.schema !== schema && schema?.limitations.length === 0;
  if (!hidesSchema || !isBlank(schema.json)) return true;
  // Nothing is hidden where the validator takes no arguments either.
  const { json, limitations = [] } = validation.schema ?? {};
  return typeof json === "object" && json.type === "object" && isBlank(json) && limitations.length === 0;
}

const isBlank = (root: Schema): boolean =>
  typeof root === "object" &&
  Object.keys(root).every((keyword) => BLANK.test(keyword)) &&
  Object.keys(root.properties ?? {}).length === 0;

const BLANK = /^(?:type|properties|required|description|title|\$schema)$/;

/** A guard, with whether its options still say what the source and the config do. */
export interface GuardStanding {
  guard: ConnectionGuard;
  isOutOfDate: boolean;
}
