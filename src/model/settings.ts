import type { ArgumentSelector } from "../schema/policy/selectors.js";
import type { RuleId } from "./rule-ids.js";
import type { Finding, Severity } from "./audit.js";

export type { ArgumentSelector };

/** Allowances for clients that do not send what the schema says. */
export interface ClientSwitches {
  /** Top-level keys that are dropped instead of refused. */
  ignoreKeys: string[];
  nullAsAbsent: boolean;
  /** Takes `""` in an optional field for no value, where it would be refused. */
  emptyAsAbsent: boolean;
  /** Converts `"12"`, `"true"` and JSON strings to the declared type where nothing is lost. */
  coerce: boolean;
}

export const ENFORCE_MODES = ["auto", "source", "connection"] as const;

/** Where an MCP server's calls are checked. `auto` takes the source where edits there close every tool. */
export type EnforceMode = (typeof ENFORCE_MODES)[number];

export interface Config {
  enforce: EnforceMode;
  /** The last match wins. `pattern: false` means that the property is not an ID. */
  ids: (ArgumentSelector & { pattern: string | false })[];
  /** Objects to leave open. Without `property`, the tool's root. */
  open: ArgumentSelector[];
  clients: ClientSwitches;
  /** Whether a fix may change what clients are told. */
  advertise: boolean;
  /** The limit that the `unbounded-string` fix adds. */
  maxStringLength: number;
  rules: Partial<Record<RuleId, Severity | "off">>;
  exclude: string[];
}

export const DEFAULT_CONFIG: Config = {
  enforce: "auto",
  ids: [],
  open: [],
  clients: { ignoreKeys: [], nullAsAbsent: false, emptyAsAbsent: false, coerce: false },
  advertise: true,
  maxStringLength: 10_000,
  rules: {},
  exclude: [],
};

export interface FixSettings {
  config: Config;
  unsafe: boolean;
  /** Adds the connection guard alone, which then logs what it would refuse. */
  observe?: boolean;
  /** False for a finding whose rule is off or skipped, or that a comment in `text`, its file's text, suppresses. */
  isWanted(finding: Finding, text: string): boolean;
  /** Writes schemas into the file that uses them and touches no other file, as a jscodeshift transform must. */
  inline?: boolean;
}
