import { freeName } from "../schema/wording.js";
import { fingerprint, isMadeFrom } from "./fingerprint.js";
import type { GuardEntry, GuardOptions } from "./options.js";
import { entryOf, type GuardFile } from "./read.js";
import { FORMAT } from "./stamp.js";
import type { TopLevel } from "./statements.js";
import { schemaNameFor, type Row } from "./table.js";

export interface ToolPlan {
  entry: GuardEntry;
  /** The name of its schema's declaration. */
  name: string;
  source: string;
  /** Its key and aliases, less those that have a row of the user's. */
  keys: string[];
  old: TopLevel | undefined;
  action: "keep" | "write" | "blocked";
}

/** Decides for each entry what its schema is called and whether it is written. */
export function planTools(file: GuardFile, options: GuardOptions, taken: ReadonlySet<string>): ToolPlan[] {
  const rows = new Map(file.rows.map((row) => [row.key, row]));
  const entries = [...new Map(options.entries.map((entry) => [entry.key, entry])).values()];
  const claimed = new Set(entries.map((entry) => entry.key));
  const names = new Set([...taken, ...file.declared.keys()]);
  const isUsers = (row: Row | undefined): boolean => row !== undefined && !row.isGenerated && !row.isDangling;
  const rowed = new Set(file.rows.map((row) => row.schema));

  return entries.map((entry): ToolPlan => {
    const source = fingerprint(entry.schema, options.clients);
    const aliases = [...new Set(entry.aliases)].filter((alias) => !claimed.has(alias) && !isUsers(rows.get(alias)));
    for (const alias of aliases) claimed.add(alias);
    const keys = [entry.key, ...aliases];

    const row = rows.get(entry.key);
    const isAliasRow = row?.schema?.stamp?.aliases?.includes(entry.key) === true;
    const old = row ? row.schema : orphanNamed(schemaNameFor(entry.key));
    const isEdited = row ? !row.isDangling && entryOf(row).isEdited() : old?.isUsers === true;
    if (isEdited || (old && !isAliasRow)) {
      const oldSource = row ? entryOf(row).source : old?.stamp?.source;
      const isCurrent = oldSource === undefined || isMadeFrom(oldSource, entry.schema, options.clients);
      const isOldCode = oldSource !== undefined && !isEdited && file.format < FORMAT;
      const action = isCurrent && !isOldCode ? "keep" : isEdited ? "blocked" : "write";
      // The aliases of a row that the user wrote have no declaration to point at.
      const isOwn = !isUsers(row) && !isAliasRow;
      return { entry, name: old?.name ?? "", source, keys: isOwn ? keys : [], old: isOwn ? old : undefined, action };
    }
    const name = freeName(schemaNameFor(entry.key), (each) => names.has(each));
    names.add(name);
    return { entry, name, source, keys, old: undefined, action: "write" };
  });

  /** A schema whose row was deleted. */
  function orphanNamed(name: string): TopLevel | undefined {
    const statement = file.declared.get(name);
    if (statement?.stamp?.role !== "schema" || rowed.has(statement)) return undefined;
    rowed.add(statement);
    return statement;
  }
}
