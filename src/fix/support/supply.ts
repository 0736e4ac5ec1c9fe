import { existsSync } from "node:fs";
import { basename } from "node:path";
import type * as t from "@babel/types";
import { supportPathOf } from "../../facts/support-module.js";
import { isConnectionGuard } from "../../generated/connection/read.js";
import { helperFor, isHelperName, usualName } from "../../generated/helpers/catalogue.js";
import { importedHelpers } from "../../generated/helpers/imports.js";
import { hasEditedHelper, helpersIn } from "../../generated/helpers/read.js";
import { removalOf, updateHelpers } from "../../generated/helpers/write.js";
import { FORMAT, formatOf, GUARD_STAMP, SUPPORT_HEADER } from "../../generated/stamp.js";
import { addTo } from "../../schema/collections.js";
import { startWithComments } from "../../syntax/lines.js";
import { namesIn } from "../../syntax/names.js";
import type { At, SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import type { FixSession } from "../session.js";
import { applyEdits } from "../text/apply.js";
import { firstOwnStatement } from "../text/declare-once.js";
import { styleOf } from "../text/style.js";
import { dialectOf } from "./dialect.js";
import { importHelpers } from "./import-helpers.js";
import { groupOf, isSupportModule, newSupportPath, sourcesOf } from "./place.js";

/** A file with the helpers that its code has come to name, and that it neither declares nor imports. */
interface User {
  file: SourceFile;
  missing: string[];
}

const isSchemaModule = (path: string): boolean => /\.schemas\d*\.[cm]?[jt]s$/.test(basename(path));

function userOf(file: SourceFile, before: SourceFile | undefined): User {
  const { declared, isModule } = helpersIn(file.ast);
  // A name that a user's file had before is the user's, unless its declaration has just been taken out.
  const isUsers = (name: string): boolean =>
    !!before && !isModule && namesIn(before.ast.program).has(name) && !helpersIn(before.ast).declared.has(name);
  const isMissing = (name: string): boolean => isHelperName(name) && !declared.has(name) && !isUsers(name);
  return { file, missing: [...namesIn(file.ast.program)].filter(isMissing) };
}

/** Helpers stay in a file that has its guard in it, as a transform writes it, and where one of them was edited. */
function keepsHelpers({ project, settings }: FixSession, { file }: User): boolean {
  const read = helpersIn(file.ast);
  const dialect = dialectOf(project, file);
  // `export =` has no place for a type.
  const needsType =
    dialect.moduleSystem === "cjs" &&
    [...read.helpers.keys()].some(({ name }) => !read.isModule && helperFor(usualName(name), dialect).isType);
  return (
    settings.inline === true ||
    hasEditedHelper(read) ||
    needsType ||
    (!read.isModule && file.text.includes(GUARD_STAMP))
  );
}

async function paste(project: Project, { file, missing }: User): Promise<void> {
  const offset = startWithComments(firstOwnStatement(file));
  const text = await updateHelpers(file.text, file.ast, { ...dialectOf(project, file), missing, offset });
  if (text !== file.text) project.change(file.path, text);
}

/** Has a file import its helpers, those that it used to declare too, and no others. */
async function importFrom(project: Project, { file, missing }: User, module: string): Promise<void> {
  const { statements, helpers } = helpersIn(file.ast);
  const imported = importedHelpers(file.ast);
  const leaving = [...helpers].flatMap(([helper, standing]) => (standing === "untouched" ? [helper] : []));
  const staying = statements.filter((one) => !leaving.includes(one) && one.node !== imported?.node);
  const usersOf = (name: string): t.Statement[] =>
    staying.filter(({ shape }) => shape.uses.has(name)).map(({ node }) => node);
  const added = [...missing, ...leaving.map(({ name }) => name)].map((local) => [local, usualName(local)] as const);
  const names = new Map([...(imported?.names ?? []), ...added].filter(([local]) => usersOf(local).length > 0));
  const removals = leaving.map((helper) => ({ ...removalOf(file.text, helper), file: file.path }));
  if (removals.length > 0) project.change(file.path, applyEdits(file.text, removals));

  const rest = project.load(file.path) as SourceFile;
  const first = helpersIn(rest.ast).statements.find(({ shape }) =>
    [...names.keys()].some((name) => shape.uses.has(name)),
  );
  const user: At = first ? { file: rest, node: first.node } : firstOwnStatement(rest);
  const edits = await importHelpers(project, user, names, module);
  if (edits.length > 0) project.change(file.path, applyEdits(rest.text, edits));
}

/** Gives a support module the helpers that the package imports from it. */
async function updateSupport(session: FixSession, path: string, like: SourceFile): Promise<void> {
  const { project } = session;
  const isNew = !project.changed.has(path) && !existsSync(path);
  if (isNew) session.newModules.set(path, like.path);
  if (isNew || project.text(path).trim() === "") project.change(path, SUPPORT_HEADER.join(styleOf(like).eol));
  const module = project.load(path);
  if (!module || formatOf(module.text) !== FORMAT) return;

  const importers = sourcesOf(project)
    .filter((one) => supportPathOf(project, one) === path)
    .map((one) => project.peek(one));
  const lists = importers.map((file) => file && importedHelpers(file.ast)?.names);
  const { declared, helpers } = helpersIn(module.ast);
  // What a file takes in a way that cannot be read may be any of them.
  const unread = lists.includes(undefined) ? [...helpers.keys()].map(({ name }) => name) : [];
  const exported = [...new Set([...lists.flatMap((names) => [...(names?.values() ?? [])]), ...unread])]
    .filter(isHelperName)
    .sort();
  const missing = exported.filter((name) => !declared.has(name));
  const text = await updateHelpers(module.text, module.ast, { ...dialectOf(project, like, path), missing, exported });
  if (text !== module.text) project.change(path, text);
}

/** The users in a group import from its support module. A module of schemas that is the only one holds its own helpers. */
async function supplyGroup(session: FixSession, group: string, users: User[]): Promise<void> {
  const { project } = session;
  const isOurs = (path: string): boolean => formatOf(project.text(path)) === FORMAT;
  const others = sourcesOf(project)
    .filter((path) => (isSchemaModule(path) && isOurs(path)) || supportPathOf(project, path) !== undefined)
    .flatMap((path) => project.peek(path) ?? [])
    .filter((file) => groupOf(project, file) === group);
  const existing = others.map(({ path }) => supportPathOf(project, path)).find(Boolean);
  const modules = others
    .filter(
      ({ path }) => isSchemaModule(path) && project.isSelected(path) && !users.some(({ file }) => file.path === path),
    )
    .map((file) => userOf(file, undefined))
    .filter((user) => !keepsHelpers(session, user));
  const all = [...users, ...modules] as [User, ...User[]];
  const files = all.map(({ file }) => file) as [SourceFile, ...SourceFile[]];
  const path = existing ?? newSupportPath(project, files);
  // A file of that name which is not ours, or is in a later format, is never touched.
  const isTaken = existsSync(path) && project.text(path).trim() !== "" && (!isOurs(path) || !project.peek(path));
  if (isTaken || (!existing && all.length === 1 && helpersIn(files[0].ast).isModule)) {
    for (const user of users) await paste(project, user);
    return;
  }
  const paths = new Map(files.map((file) => [supportPathOf(project, file.path) ?? path, file]));
  for (const user of all) await importFrom(project, user, supportPathOf(project, user.file.path) ?? path);
  for (const [module, like] of paths) await updateSupport(session, module, like);
}

/**
 * Fixes only name the helpers that they need. This gives them to the files of a pass, once its edits are made.
 * `files` has each of those files as it was before.
 */
export async function supplyHelpers(
  session: FixSession,
  files: ReadonlyMap<string, SourceFile | undefined>,
): Promise<void> {
  const { project } = session;
  const groups = new Map<string, User[]>();
  for (const [path, before] of files) {
    const file = project.load(path);
    if (!file || file.language === "json" || isSupportModule(path) || (formatOf(file.text) ?? FORMAT) > FORMAT)
      continue;
    // The connection guard is whole in itself, and has some of the helpers' names.
    if (isConnectionGuard(file.text)) continue;
    const user = userOf(file, before);
    if (user.missing.length === 0 && helpersIn(file.ast).helpers.size === 0 && !importedHelpers(file.ast)) continue;
    if (keepsHelpers(session, user)) await paste(project, user);
    else addTo(groups, groupOf(project, file), user);
  }
  for (const [group, users] of groups) await supplyGroup(session, group, users);
}
