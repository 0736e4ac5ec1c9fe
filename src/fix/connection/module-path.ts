import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { GUARD_MODULE_NAME } from "../../facts/connection-guard.js";
import { isConnectionGuard } from "../../generated/connection/read.js";
import type { Server } from "../../model/server.js";
import { addTo } from "../../schema/collections.js";
import type { SourceFile } from "../../syntax/parse.js";
import type { Project } from "../../syntax/project.js";
import { moduleExtensionOf } from "../../workspace/extensions.js";
import { commonFolder } from "../../workspace/paths.js";
import { importsFromSrc, topFolderOf } from "../support/place.js";
import { moduleKindOf } from "../text/imports.js";

/** Files share a module where they are of one kind and under one top folder, since `src` may be all that is built. */
function familyOf(project: Project, file: SourceFile): string {
  const top = importsFromSrc(project, file) ? "src" : topFolderOf(project, file.path);
  return [top, moduleExtensionOf(file.path), moduleKindOf(file).moduleSystem].join();
}

/** A module that is ours and that no server uses is taken over. Any other file of that name is left alone. */
function freePath(project: Project, family: SourceFile[], taken: Set<string>): string {
  const inSrc = family.filter(({ path }) => topFolderOf(project, path) === "src");
  const files = inSrc.length > 0 ? inSrc : family;
  const first = files[0] as SourceFile;
  const folder = commonFolder(files.map(({ path }) => dirname(path)));
  for (let count = 1; ; count++) {
    const path = join(folder, `${GUARD_MODULE_NAME}${count > 1 ? count : ""}.${moduleExtensionOf(first.path)}`);
    const isFree = !lstatSync(path, { throwIfNoEntry: false }) || isConnectionGuard(project.text(path));
    if (isFree && !taken.has(path)) return path;
  }
}

/** The servers that each module of the guard serves, or is to. */
export function modulesOf(project: Project, servers: Server[]): Map<string, Server[]> {
  const pathOfFamily = new Map<string, string>();
  for (const { at, guard } of servers) {
    // A script may have a module of its own, which `src` cannot import.
    const isShared = guard && (!importsFromSrc(project, at.file) || topFolderOf(project, guard.module) === "src");
    if (isShared) pathOfFamily.set(familyOf(project, at.file), guard.module);
  }
  const modules = new Map<string, Server[]>();
  for (const server of servers) {
    const family = familyOf(project, server.at.file);
    const files = servers.map(({ at }) => at.file).filter((file) => familyOf(project, file) === family);
    const path =
      server.guard?.module ?? pathOfFamily.get(family) ?? freePath(project, files, new Set(pathOfFamily.values()));
    if (!server.guard) pathOfFamily.set(family, path);
    addTo(modules, path, server);
  }
  return modules;
}
