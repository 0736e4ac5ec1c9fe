import { closure } from "../schema/collections.js";
import { sortedJson } from "../schema/json.js";
import { freeName } from "../schema/wording.js";
import { digest } from "./fingerprint.js";
import {
  guardCode,
  hasSwitches,
  hasUnion,
  PARSE_INPUT,
  PARSE_JSON,
  TABLE,
  type Dialect,
  type Features,
} from "./guard-code.js";
import { isHelperName, usualName } from "./helpers/catalogue.js";
import { exportsOf } from "./module-kind.js";
import type { GuardOptions } from "./options.js";
import { stampAll, type Draft, type Piece } from "./pieces.js";
import { guardFunctionOf, type GuardFile } from "./read.js";
import { COMMONJS_EXPORTS, type TopLevel } from "./statements.js";

export interface RuntimePlan {
  /** The guard functions to add or to replace. */
  pieces: Piece[];
  /** Every name that they have or will have. */
  names: Set<string>;
  table: string;
  parseInput: string;
  parseJson: string | undefined;
  /** Whether the user's edits keep the guard from converting values as it now should. */
  cannotConvert: boolean;
}

/** Works out the guard functions. `foreign` holds the names that the user's code has. */
export function planRuntime(
  file: GuardFile,
  options: GuardOptions,
  dialect: Dialect,
  foreign: ReadonlySet<string>,
): RuntimePlan {
  const functions = file.guards.map(guardFunctionOf);
  const oldInput = functions.find((each) => each.takes === "value");
  const oldJson = functions.find((each) => each.takes === "json");
  const current = currentRuntime(file);
  const used = new Set(current.flatMap(({ shape }) => [...shape.uses].map(usualName)));
  const hasUsed = (...helpers: string[]): boolean => helpers.some((helper) => used.has(helper));
  // Format 1 worded refusals with other helpers. Where the user has edited one of those, its guard has to stay.
  const keepsOldGuard = current.some((one) => one.stamp?.role === "helper" && one.isUsers && !isHelperName(one.name));

  // What a call site may rely on is never taken away.
  const features: Features = {
    clients: options.clients,
    madeNames: options.madeNames === true || oldInput?.takesNames === true,
    wildcards: hasUsed("matchWildcard", "wildcardFor") || options.entries.some(({ key }) => key.includes("*")),
    jsonText: options.jsonText === true || oldJson !== undefined,
    digits:
      hasUsed("convertingDigits", "copyNumbers") ||
      options.entries.some((entry) => JSON.stringify(entry.schema).includes('"x-digits-to-number":true')),
    unions: hasUsed("closestProblemsIn") || options.entries.some(({ schema }) => hasUnion(schema)),
  };
  const given: Record<string, string | undefined> = {
    [TABLE]: file.table?.name,
    [PARSE_INPUT]: oldInput?.name,
    [PARSE_JSON]: oldJson?.name,
  };
  const nameOf = (usual: string): string =>
    usual in given ? (given[usual] ?? freeName(usual, (name) => foreign.has(name))) : file.helperName(usual);

  const drafts = [...guardCode(features, dialect, nameOf)].map(([usual, code]): Draft => ({
    name: nameOf(usual),
    code,
    role: "guard",
  }));
  const guards = drafts.map((draft) => draft.name);
  if (!options.inline && !dialect.exported) {
    drafts.push({ name: COMMONJS_EXPORTS, code: exportsOf(options, guards), role: "helper" });
  }

  const wanted = stampAll(drafts, dialect.language);
  const source = digest(sortedJson([features.digits, hasSwitches(options.clients) && { ...options.clients }]));
  for (const piece of wanted) if (piece.name === guards[0]) piece.stamp.source = source;
  const differs = (piece: Piece): boolean => file.declared.get(piece.name)?.stamp?.output !== piece.stamp.output;
  const isFrozen = (name: string): boolean =>
    file.declared.get(name)?.isUsers === true || (keepsOldGuard && functions.some((one) => one.name === name));

  const oldGuard = oldInput && file.declared.get(oldInput.name);
  const oldSource = oldGuard?.stamp?.source ?? digest(JSON.stringify([false, false]));
  const takesNames = oldInput && isFrozen(oldInput.name) ? oldInput.takesNames : features.madeNames;
  const exportsJson = oldJson !== undefined || !isFrozen(COMMONJS_EXPORTS) || options.inline !== undefined;
  // A new parseToolJson must not pass names to a guard that cannot take them.
  if (options.madeNames && !takesNames) return planRuntime(file, { ...options, madeNames: false }, dialect, foreign);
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
    cannotConvert: oldGuard !== undefined && isFrozen(oldGuard.name) && oldSource !== source,
  };
}

/** The guard functions of the file and what they use, short of the table. */
function currentRuntime({ guards, declared, table }: GuardFile): TopLevel[] {
  const usedBy = (statement: TopLevel): TopLevel[] =>
    [...statement.shape.uses].flatMap((name) => declared.get(name) ?? []).filter((used) => used !== table);
  return [...closure(guards, usedBy)];
}
