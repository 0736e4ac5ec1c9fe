import { Memo } from "../model/memo.js";
import { digest } from "./fingerprint.js";
import { freeName } from "./names.js";
import type { GuardOptions } from "./options.js";
import { stampAll, type Draft, type Piece } from "./pieces.js";
import { functionOf, type GuardFile } from "./read.js";
import { hasSwitches } from "./runtime/conversions.js";
import { PARSE_INPUT, PARSE_JSON, TABLE, runtimeCode, type Dialect, type Features } from "./runtime/guard.js";
import { COMMONJS_EXPORTS, closure, type TopLevel } from "./statements.js";

export interface RuntimePlan {
  /** The guard functions and helpers to add or to replace. */
  pieces: Piece[];
  /** Every name that they have or will have. */
  names: Set<string>;
  table: string;
  parseInput: string;
  parseJson: string | undefined;
  takesNames: boolean;
  /** Whether the user's edits keep the guard from converting values as it now should. */
  cannotConvert: boolean;
}

/** Works out the guard functions and their helpers. `foreign` holds the names that the user's code has. */
export function planRuntime(
  file: GuardFile,
  options: GuardOptions,
  dialect: Dialect,
  foreign: ReadonlySet<string>,
): RuntimePlan {
  const functions = file.guards.map(functionOf);
  const oldInput = functions.find((each) => each.takes === "value");
  const oldJson = functions.find((each) => each.takes === "json");
  const current = currentRuntime(file);
  const currentName = (usual: string): string | undefined =>
    current.find((statement) => statement.name.replace(/\d+$/, "") === usual)?.name;

  // What a call site may rely on is never taken away.
  const features: Features = {
    clients: options.clients,
    madeNames: options.madeNames === true || oldInput?.takesNames === true,
    wildcards: currentName("wildcardFor") !== undefined || options.entries.some(({ key }) => key.includes("*")),
    jsonText: options.jsonText === true || oldJson !== undefined,
    digits:
      currentName("copyNumbers") !== undefined ||
      options.entries.some((entry) => JSON.stringify(entry.schema).includes('"x-digits-to-number":true')),
  };
  const given: Record<string, string | undefined> = {
    [TABLE]: file.table?.name,
    [PARSE_INPUT]: oldInput?.name,
    [PARSE_JSON]: oldJson?.name,
  };
  const nameOf = (usual: string): string =>
    given[usual] ?? currentName(usual) ?? freeName(usual, (name) => foreign.has(name));

  const drafts = [...runtimeCode(features, dialect, nameOf)].map(([usual, code]): Draft => ({
    name: nameOf(usual),
    code,
    role: [PARSE_INPUT, PARSE_JSON].includes(usual) ? "guard" : "helper",
  }));
  const guards = drafts.filter((draft) => draft.role === "guard").map((draft) => draft.name);
  if (!options.inline && !dialect.exported) {
    drafts.push({ name: COMMONJS_EXPORTS, code: `module.exports = { ${guards.join(", ")} };`, role: "helper" });
  }

  const wanted = stampRuntime(drafts, dialect.language);
  const source = digest(JSON.stringify([features.digits, hasSwitches(options.clients)]));
  for (const piece of wanted) if (piece.name === guards[0]) piece.stamp.source = source;
  const differs = (piece: Piece): boolean => file.declared.get(piece.name)?.stamp?.output !== piece.stamp.output;
  const isFrozen = (name: string): boolean => file.declared.get(name)?.isUsers === true;
  const outdated = wanted.filter((piece) => differs(piece) && isFrozen(piece.name)).map((piece) => piece.name);

  const oldGuard = oldInput && file.declared.get(oldInput.name);
  const oldSource = oldGuard?.stamp?.source ?? digest(JSON.stringify([false, false]));
  const takesNames = oldInput && isFrozen(oldInput.name) ? oldInput.takesNames : features.madeNames;
  const exportsJson = oldJson !== undefined || !isFrozen(COMMONJS_EXPORTS) || options.inline !== undefined;
  // A new parseToolJson must not pass names to a guard that cannot take them.
  if (features.madeNames && !takesNames) return planRuntime(file, { ...options, madeNames: false }, dialect, foreign);
  return {
    pieces: wanted.filter(
      (piece) => differs(piece) && !isFrozen(piece.name) && (exportsJson || piece.name !== guards[1]),
    ),
    names: new Set([
      nameOf(TABLE),
      ...wanted.map((piece) => piece.name),
      ...current.map((statement) => statement.name),
    ]),
    table: nameOf(TABLE),
    parseInput: nameOf(PARSE_INPUT),
    parseJson: features.jsonText && exportsJson ? nameOf(PARSE_JSON) : undefined,
    takesNames: takesNames && !(oldJson && isFrozen(oldJson.name) && !oldJson.takesNames),
    cannotConvert:
      (oldGuard?.isUsers === true && oldSource !== source) ||
      ["repairsFor", "IGNORED_KEYS"].some((usual) => outdated.includes(nameOf(usual))),
  };
}

const stampedRuntimes = new Memo<Piece[]>(20);

/** Most packages of a monorepo get the very same functions. */
function stampRuntime(drafts: Draft[], language: "js" | "ts"): Piece[] {
  const key = language + drafts.map(({ code }) => code).join("\n");
  const pieces = stampedRuntimes.get(key) ?? stampedRuntimes.set(key, stampAll(drafts, language));
  return pieces.map((piece) => ({ ...piece, stamp: { ...piece.stamp } }));
}

/** The guard functions of the file and what they use, short of the table. */
function currentRuntime({ guards, declared, table }: GuardFile): TopLevel[] {
  const usedBy = (statement: TopLevel): TopLevel[] =>
    [...statement.shape.uses].flatMap((name) => declared.get(name) ?? []).filter((used) => used !== table);
  return [...closure(guards, usedBy)];
}
