import type { Selections } from "../schema/policy/selectors.js";
import type { ArgumentPath, HardeningPolicy } from "../schema/types.js";

export interface GuardOptions {
  /** Logs the calls that would be refused, and refuses none. */
  observe?: boolean;
  // @option clients
  clients?: ClientOptions;
  // @option ids open
  ids?: NonNullable<Selections["ids"]>;
  // @option ids open
  open?: NonNullable<Selections["open"]>;
  /** What the server's code accepts beyond its schemas. Every entry that matches a tool applies. */
  tools?: ToolOptions[];
  /** How many milliseconds a call waits for the server's own list of tools. The default is 10,000. */
  listTimeout?: number;
  /** Takes each line of the log. The default is `console.error`. */
  log?: (line: string) => void;
  /** Whether the server has a schema of its own for a tool, whatever it lists. An McpServer is asked by default. */
  hasValidator?: (tool: string) => boolean;
}

/** Allowances for clients that do not send what the schema says. */
export interface ClientOptions {
  /** Top-level keys that are dropped instead of refused. */
  ignoreKeys?: string[];
  /** Drops a `null` that would be refused. */
  nullAsAbsent?: boolean;
  /** Drops a `""` that would be refused. */
  emptyAsAbsent?: boolean;
  /** Converts `"12"`, `"true"` and JSON text to the declared type where nothing is lost. */
  coerce?: boolean;
}

export interface ToolPolicy extends HardeningPolicy {
  // @option clients
  clients?: ClientOptions | undefined;
  /** Keys that are listed as required and that the handler does without. */
  optional?: ArgumentPath[];
  /** The server runs a validator of its own, such as Zod, which may convert values. The default for an McpServer. */
  validates?: boolean;
  /** That validator fills in a default for a key that is listed as required, as `z.toJSONSchema` lists it. */
  fillsDefaults?: boolean;
}

export interface ToolOptions extends Omit<ToolPolicy, "clients" | "idPattern" | "isOpen"> {
  /** The tool's name, with `*` as a wildcard. */
  name: string;
}
