import { tableCode, type Dialect } from "./guard-code.js";
import { layOut } from "./layout.js";
import { importOfZod } from "./module-kind.js";
import type { GuardOptions, Splice, WrittenGuard } from "./options.js";
import { stampAll, textOfPiece, type Piece } from "./pieces.js";
import { planRuntime, type RuntimePlan } from "./plan-runtime.js";
import { planSchemas } from "./plan-schemas.js";
import { obsoleteRows, rowCode, updateTable } from "./plan-table.js";
import { planTools, type ToolPlan } from "./plan-tools.js";
import { dissect, readGuard, type GuardFile } from "./read.js";
import { applySplices, mergeSplices } from "./splices.js";
import { FORMAT, HEADER, type Stamp } from "./stamp.js";
import { listOf } from "./table.js";

export type { GuardEntry, GuardOptions, Splice, WrittenGuard } from "./options.js";

const NO_FILE: GuardFile = {
  statements: [],
  declared: new Map(),
  guards: [],
  table: undefined,
  rows: [],
  format: FORMAT,
  isChanged: () => false,
  helperName: (name) => name,
};
const TABLE_STAMP: Stamp = { role: "table" };

/** Writes or updates the guard. Throws where `existing` has a later format, or is a module with no guard in it. */
export async function writeGuard(options: GuardOptions): Promise<WrittenGuard> {
  const { existing, inline, language } = options;
  const state = existing && readGuard(existing.text, existing.ast);
  if (state?.isNewer) throw new Error(`The guard has format ${state.format}, and this toolstrict knows ${FORMAT}.`);
  if (existing && !state && !inline) throw new Error("The module has no guard that toolstrict generated.");

  const found = existing ? dissect(existing.text, existing.ast) : NO_FILE;
  const file = state ? found : { ...NO_FILE, helperName: found.helperName };
  const exported = !inline && options.moduleSystem === "esm";
  const dialect: Dialect = { language, checkJs: options.checkJs === true, exported, z: inline?.z ?? "z" };
  const names = [dialect.z, ...(inline?.taken ?? []), ...found.declared.keys()];
  const foreign = new Set(names.filter((name) => !file.declared.get(name)?.stamp));

  const runtime = planRuntime(file, options, dialect, new Set([...foreign, ...file.declared.keys()]));
  const reserved = new Set([...foreign, ...runtime.names]);
  const tools = planTools(file, options, reserved);
  const written =
    existing && state
      ? await update(existing.text, file, tools, runtime, options, reserved)
      : { text: await create(file, tools, runtime, options, dialect, reserved), edits: [] };
  const { parseInput, parseJson, takesNames } = runtime;
  const blocked = tools.filter((tool) => tool.action === "blocked").map((tool) => tool.entry.key);
  return { ...written, parseInput, parseJson, takesNames, blocked };
}

async function create(
  file: GuardFile,
  tools: ToolPlan[],
  runtime: RuntimePlan,
  options: GuardOptions,
  dialect: Dialect,
  reserved: ReadonlySet<string>,
): Promise<string> {
  const schemas = planSchemas(file, tools, [], options, reserved);
  stampTools(file, tools, schemas);
  const rows = tools.flatMap(({ keys, name }) => keys.map((key) => rowCode(key, name)));
  const table = { code: tableCode(runtime.table, rows, dialect), stamp: TABLE_STAMP };
  const head = [...HEADER];
  if (!options.inline) head.push(importOfZod(options));
  const pieces = [...schemas, table, ...runtime.pieces];
  return options.format(`${[head.join("\n"), ...pieces.map(textOfPiece)].join("\n\n")}\n`);
}

async function update(
  text: string,
  file: GuardFile,
  tools: ToolPlan[],
  runtime: RuntimePlan,
  options: GuardOptions,
  reserved: ReadonlySet<string>,
): Promise<Pick<WrittenGuard, "text" | "edits">> {
  if (!file.table || !listOf(file.table)) {
    for (const tool of tools) tool.action = "blocked";
    return { text, edits: [] };
  }
  // A new tool is better guarded without conversions than not at all.
  for (const tool of tools) if (runtime.cannotConvert && tool.action === "write" && tool.old) tool.action = "blocked";

  const obsolete = obsoleteRows(file, tools, options.keep ?? []);
  const planned = new Set(tools.map((tool) => tool.old));
  const staying = [
    ...file.statements.filter((statement) => statement !== file.table && statement.isUsers),
    ...file.rows.flatMap((row) => (obsolete.has(row) || planned.has(row.schema) ? [] : (row.schema ?? []))),
  ];
  const schemas = planSchemas(file, tools, staying, options, reserved);
  const stamps = stampTools(file, tools, schemas, options.keep);
  const code = updateTable(text, file, tools, obsolete);
  const table = code === undefined ? undefined : tablePiece(file.table.name, code, options);
  const update = { schemas, table, runtime: runtime.pieces, stamps };
  const laidOut = await layOut(text, file, file.table, update, options.format);
  const edits = mergeSplices([...newHeader(text, file), ...laidOut]);
  return { text: applySplices(text, edits), edits };
}

function newHeader(text: string, { format }: GuardFile): Splice[] {
  const old =
    format < FORMAT ? /\/\/ Generated by toolstrict \(format \d+\).*(?:(\r?\n)\/\/ You can edit.*)?/.exec(text) : null;
  return old
    ? [{ start: old.index, end: old.index + old[0].length, text: HEADER.slice(0, old[1] ? 2 : 1).join(old[1]) }]
    : [];
}

/** Completes the stamps of the tools among `pieces`, and gives the stamp that each tool's schema should have. */
function stampTools(file: GuardFile, tools: ToolPlan[], pieces: Piece[], keep: string[] = []): Map<string, Stamp> {
  const byName = new Map(pieces.map((piece) => [piece.name, piece]));
  const stamps = new Map<string, Stamp>();
  const planned = new Set(tools.flatMap((tool) => tool.keys));
  for (const { name, source, keys, entry, old, action } of tools) {
    const piece = action === "write" ? byName.get(name) : undefined;
    const base = piece?.stamp ?? old?.stamp;
    if (!base) continue;
    // The rows of these aliases stay, so the stamp must go on vouching for them.
    const staysOn = (alias: string): boolean =>
      !planned.has(alias) && (old?.isUsers === true || keep.includes(alias) || keep.includes(entry.key));
    const aliases = [...keys.slice(1), ...(file.declared.get(name)?.stamp?.aliases ?? []).filter(staysOn)];
    const stamp = action === "blocked" ? { ...base, aliases } : { ...base, source, aliases, without: entry.without };
    if (piece) piece.stamp = stamp;
    stamps.set(name, stamp);
  }
  return stamps;
}

function tablePiece(name: string, code: string, { language }: GuardOptions): Piece {
  const [piece] = stampAll([{ name, code, role: "table" }], language);
  return { ...(piece as Piece), stamp: TABLE_STAMP };
}
