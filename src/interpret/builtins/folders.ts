import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { isTypeScriptPath } from "../../workspace/extensions.js";
import type { At } from "../../syntax/parse.js";
import type { Machine } from "../machine.js";
import { followsHandler } from "../members.js";
import { ownValue, unknown, type Value } from "../values.js";
import { toPath } from "./files.js";
import type { Builtin } from "./index.js";

const constant = (value: Value): Value => ({ kind: "native", call: () => value });

const kindOf = (isFolder: boolean): [string, Value][] => [
  ["isDirectory", constant(isFolder)],
  ["isFile", constant(!isFolder)],
];

/** The path of a module or a folder, for code that imports each module that it finds. */
function pathFor(m: Machine, { file }: At, given: Value): string | undefined {
  const path = toPath(given);
  if (followsHandler(m) || typeof path !== "string" || !isAbsolute(path)) return undefined;
  return /\b(?:import|require)\((?!\s*["'][^"']*["']\s*\))/.test(file.text) ? resolve(path) : undefined;
}

/** The modules under a folder, by their paths from it. */
const modulesIn = ({ project }: Machine, folder: string): string[] =>
  project.pkg.allFiles().flatMap((file) => (file.startsWith(folder + sep) ? file.slice(folder.length + 1) : []));

const statEntry: Builtin = (m, at, [given]) => {
  const path = pathFor(m, at, given);
  const isFolder = !!path && modulesIn(m, path).length > 0;
  if (!path || (!isFolder && !m.project.loadedFolders.has(dirname(path)))) return undefined;
  return { value: { ...m.object(at, kindOf(isFolder)), proto: unknown(at) } };
};

const listFolder: Builtin = (m, at, [path, options]) => {
  const [folder, { text }] = [pathFor(m, at, path), at.file];
  const [isDeep, hasTypes] = [ownValue(options, "recursive"), ownValue(options, "withFileTypes")];
  const inside = folder && !(isDeep && hasTypes) ? modulesIn(m, folder) : [];
  if (!folder || inside.length === 0) return undefined;
  for (const file of isDeep ? inside : []) m.project.loadedFolders.add(dirname(join(folder, file)));
  m.project.loadedFolders.add(folder);
  // Code that asks only for `.js` runs once it is compiled.
  const isCompiled = isTypeScriptPath(at.file.path) && !/\.ts["'`]|\bts\b[|)$]|[|(]ts\b|\[(?:jt|tj)\]s/.test(text);
  const isFolder = new Map(
    inside.map((file) => {
      const [name = "", ...rest] = isDeep ? [file] : file.split(sep);
      return [rest.length === 0 && isCompiled ? name.replace(/\.([cm]?)ts$/, ".$1js") : name, rest.length > 0];
    }),
  );
  const entryOf = (name: string): Value => m.object(at, [["name", name], ...kindOf(!!isFolder.get(name))]);
  const names = [...isFolder.keys()].sort();
  return { value: m.array(at, hasTypes === true ? names.map(entryOf) : names) };
};

const later =
  (builtin: Builtin): Builtin =>
  (...call) => {
    const answer = builtin(...call);
    return answer && { value: { kind: "promise", value: answer.value } };
  };

export const FOLDER_FUNCTIONS: Record<string, Builtin> = Object.fromEntries(
  Object.entries({ readdir: listFolder, stat: statEntry, lstat: statEntry }).flatMap(([name, builtin]) => [
    [`fs.${name}Sync`, builtin],
    [`fs.promises.${name}`, later(builtin)],
    [`fs/promises.${name}`, later(builtin)],
  ]),
);
