import { lstatSync } from "node:fs";
import { guardStateOf } from "../../facts/guard-state.js";
import { canBeRewritten, lostModulesOf, modulePath, type LostModule } from "../../facts/lost-modules.js";
import type { GuardedTools, GuardSlot, TableChecker } from "../../model/enforcement.js";
import { loadedFolderOf } from "../support/place.js";
import { dialectOf } from "../support/dialect.js";
import { fingerprint, isMadeFrom } from "../../generated/fingerprint.js";
import { type GuardEntry, type GuardOptions, type WrittenGuard } from "../../generated/options.js";
import { writeSchemaModule } from "../../generated/write.js";
import type { TextEdit } from "../../model/change.js";
import type { Site, Tool } from "../../model/site.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import { insertAt } from "../text/edits.js";
import { addImport, importZod, specifierFor } from "../text/imports.js";
import { topLevelOf } from "../../syntax/imports.js";
import { startWithComments } from "../../syntax/lines.js";
import { claimName, namesIn } from "../../syntax/names.js";
import type { FixSession } from "../session.js";
import { styleOf } from "../text/style.js";

/** A site's wish for generated schemas. Their module goes beside the file of `at`. */
export interface GuardRequest extends GuardedTools {
  site: Site;
  /** Where the guard goes, unless the tools' calls pass one already. */
  slot?: GuardSlot;
}

const tableOf = ({ slot }: GuardRequest): Partial<TableChecker> => (slot?.checker.kind === "table" ? slot.checker : {});

/** The requests that share one generated module. */
interface Batch {
  at: At;
  existing: SourceFile | undefined;
  requests: GuardRequest[];
  entries: Map<string, GuardEntry>;
}

/** The file of the guard that these tools' calls already pass through. */
function calledGuard({ tools }: GuardRequest): SourceFile | undefined {
  for (const { tool } of tools) {
    if (tool.usage?.guard) return tool.usage.guard.file;
  }
  return undefined;
}

/** The guard that the file has for other tools. A module that it does not import is never taken over. */
function ownGuard({ project, settings }: FixSession, file: SourceFile): SourceFile | undefined {
  if (settings.inline || guardStateOf(file)) return guardStateOf(file) && file;
  const path = modulePath(file, 1);
  const isImported = /\.schemas\b/.test(file.text) && project.isSelected(path);
  const module = isImported ? project.load(path) : undefined;
  return module && guardStateOf(module) && module;
}

const requestedTools = ({ guardRequests }: FixSession): Tool[] =>
  guardRequests.flatMap(({ tools }) => tools.map(({ tool }) => tool));

function batchesOf(session: FixSession): Batch[] {
  const { clients } = session.settings.config;
  const batches: Batch[] = [];
  const requested = new Set(requestedTools(session));
  for (const request of session.guardRequests) {
    const entries = request.tools.flatMap(({ tool, key, aliases }): GuardEntry[] => {
      const schema = session.hardening(tool)?.schema;
      return schema === undefined ? [] : [{ key, aliases, schema, without: session.omitted(tool) }];
    });
    const differs = (source: string | undefined, { schema }: GuardEntry): boolean =>
      source !== undefined && !isMadeFrom(source, schema, clients);
    // Two tools of one name with different schemas cannot share a table.
    const own = calledGuard(request) ? undefined : ownGuard(session, request.at.file);
    // Nor may a tool that gets no schema here be held to that of its namesake.
    const unguarded = request.site.tools.filter((tool) => !requested.has(tool) && tool.validation.by !== "guard");
    const rows = own && guardStateOf(own)?.tools;
    const clashes =
      entries.some((entry) => differs(rows?.get(entry.key)?.source, entry)) ||
      unguarded.some(({ name }) => rows?.has(name));
    if (clashes && session.settings.inline) continue;
    const existing = calledGuard(request) ?? (clashes ? undefined : own);
    const fits = (batch: Batch): boolean =>
      batch.existing === existing &&
      (existing !== undefined || batch.at.file === request.at.file) &&
      !unguarded.some(({ name }) => batch.entries.has(name)) &&
      entries.every((entry) => {
        const other = batch.entries.get(entry.key);
        return !other || !differs(fingerprint(other.schema, clients), entry);
      });
    let batch = batches.find(fits);
    // A file gains one guard in a pass, so that the next one sees which names it has taken.
    if (!batch && batches.some((one) => one.at.file === request.at.file)) continue;
    if (!batch) batches.push((batch = { at: request.at, existing, requests: [], entries: new Map() }));
    batch.requests.push(request);
    for (const entry of entries) batch.entries.set(entry.key, entry);
  }
  return batches;
}

/** The schemas to leave in a module. One goes only when it is sure that no site serves its name any more. */
function keysToKeep({ sites, project }: FixSession, existing: SourceFile | undefined): string[] {
  const keys = [...((existing && guardStateOf(existing))?.tools.keys() ?? [])];
  const tools = sites.flatMap((site) => site.tools);
  const isComplete =
    project.errors.size === 0 &&
    project.pkg.allFiles().every((path) => project.isSelected(path) || project.pkg.leftOut.get(path) === "test") &&
    sites.every(({ limitations }) => limitations.length === 0);
  const served = new Set([
    ...tools.flatMap(({ name, validation }) => (validation.by === "guard" ? [name, validation.key] : [name])),
    ...sites.flatMap(({ unlisted }) => unlisted.flatMap(({ name }) => name ?? [])),
  ]);
  return isComplete ? keys.filter((key) => served.has(key)) : keys;
}

function freeModulePath({ project, newModules }: FixSession, file: SourceFile): string {
  for (let count = 1; ; count++) {
    const path = modulePath(file, count);
    if (!newModules.has(path) && !project.changed.has(path) && !lstatSync(path, { throwIfNoEntry: false })) return path;
  }
}

/** The local names of the guard's functions in a file, with the import of those that it lacks. */
function importGuard(
  at: At,
  module: string,
  wanted: string[],
  isNew: boolean,
): { locals: Map<string, string>; edits: TextEdit[] } {
  const taken = namesIn(at.file.ast.program);
  const missing = wanted.filter((name) => isNew || !taken.has(name));
  const names = missing.map((imported) => ({ imported, local: claimName(taken, imported) }));
  const locals = new Map([
    ...wanted.map((name) => [name, name] as const),
    ...names.map(({ imported, local }) => [imported, local] as const),
  ]);
  return { locals, edits: names.length > 0 ? [addImport(at, names, specifierFor(at.file, module))] : [] };
}

/** How the module at `path` is written, so that it goes with the file `like`. */
function targetOf({ project, settings }: FixSession, like: SourceFile, path: string): Omit<GuardOptions, "entries"> {
  return {
    ...dialectOf(project, like, path),
    zodVersion: project.pkg.dependency("zod")?.version,
    clients: settings.config.clients,
  };
}

async function writeBatch(session: FixSession, { at, existing, requests, entries }: Batch): Promise<void> {
  const { settings } = session;
  const { file } = at;
  if (existing && (guardStateOf(existing)?.isNewer || (settings.inline && existing !== file))) return;
  const isInline = existing
    ? requests.some((request) => request.at.file === existing)
    : settings.inline === true || !!loadedFolderOf(session.project, file.path);
  const path = existing?.path ?? (isInline ? file.path : freeModulePath(session, file));
  const zod = isInline ? importZod(at) : undefined;
  const written: WrittenGuard = await writeSchemaModule({
    existing: existing ?? (isInline ? file : undefined),
    entries: [...entries.values()],
    keep: keysToKeep(session, existing).filter((key) => !entries.has(key)),
    ...targetOf(session, existing ?? file, path),
    madeNames: requests.some((request) => tableOf(request).madeNames?.length),
    jsonText: requests.some((request) => tableOf(request).takesText),
    inline: zod && { z: zod.z, taken: namesIn(file.ast.program) },
  });

  const edits: TextEdit[] = [...(zod?.edits ?? []), ...written.edits.map((splice) => ({ ...splice, file: path }))];
  if (isInline && !existing) {
    edits.push(insertAt(file, startWithComments({ file, node: topLevelOf(at) }), written.text + styleOf(file).eol));
  }
  const callers = requests.filter((request) => !calledGuard(request));
  const functionOf = (request: GuardRequest): string =>
    (tableOf(request).takesText && written.parseJson) || written.parseInput;
  const imported = isInline ? undefined : importGuard(at, path, [...new Set(callers.map(functionOf))], !existing);
  edits.push(...(imported?.edits ?? []));
  for (const request of callers) {
    const { writeGuard } = await import("./write-guard.js");
    const guard = imported?.locals.get(functionOf(request)) ?? functionOf(request);
    if (request.slot) edits.push(...(await writeGuard(request.slot, session.project, guard)));
  }
  if (!session.edit(edits)) return;
  if (!existing && !isInline) session.createModule(path, written.text, file.path);
  session.needsZod = true;
}

/** Gives a module that is blank or gone its guard back. The next pass sees the calls of it, and adds the schemas. */
async function restoreModule(
  session: FixSession,
  { path, at, state, takesJson, takesNames }: LostModule,
): Promise<void> {
  const { file } = at;
  const { text } = await writeSchemaModule({
    ...targetOf(session, file, path),
    entries: [],
    jsonText: takesJson,
    madeNames: takesNames,
  });
  if (state === "gone") session.createModule(path, text, file.path);
  else session.edit([{ file: path, start: 0, end: session.project.text(path).length, text }]);
  session.needsZod = true;
}

/** Writes or updates the generated schemas that the sites asked for, and has each handler call its guard. */
export async function writeTables(session: FixSession): Promise<void> {
  const lost = lostModulesOf(
    session.project,
    requestedTools(session).flatMap(({ usage }) => usage?.files ?? []),
  ).filter(canBeRewritten);
  for (const module of session.settings.inline ? [] : lost) await restoreModule(session, module);
  if (lost.length > 0) return;
  for (const batch of batchesOf(session)) await writeBatch(session, batch);
}
