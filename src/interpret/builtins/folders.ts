import { isAbsolute, join, resolve, sep } from "node:path";
import { isTypeScriptPath } from "../../workspace/extensions.js";
import { followsHandler } from "../members.js";
import { ownValue, type Value } from "../values.js";
import { toPath } from "./files.js";
import type { Builtin } from "./index.js";

const constant = (value: Value): Value => ({ kind: "native", call: () => value });

/** The modules in a folder of the package, for code that imports each one that it finds there. */
const listFolder: Builtin = (m, at, [path, options]) => {
  const folder = toPath(path);
  const { text } = at.file;
  if (followsHandler(m) || typeof folder !== "string" || !isAbsolute(folder)) return undefined;
  if (ownValue(options, "recursive") || !/\b(?:import|require)\((?!\s*["'][^"']*["']\s*\))/.test(text))
    return undefined;
  const prefix = join(folder, sep);
  const inside = m.project.pkg.allFiles().filter((file) => file.startsWith(prefix));
  if (inside.length === 0) return undefined;
  m.project.loadedFolders.add(resolve(folder));
  // Code that asks only for `.js` runs once it is compiled.
  const isCompiled = isTypeScriptPath(at.file.path) && !/\.ts["'`]|\bts\b[|)$]|[|(]ts\b|\[(?:jt|tj)\]s/.test(text);
  const isFolder = new Map(
    inside.map((file) => {
      const [name = "", ...rest] = file.slice(prefix.length).split(sep);
      return [rest.length === 0 && isCompiled ? name.replace(/\.([cm]?)ts$/, ".$1js") : name, rest.length > 0];
    }),
  );
  const entryOf = (name: string): Value =>
    m.object(at, [
      ["name", name],
      ["isDirectory", constant(isFolder.get(name))],
      ["isFile", constant(!isFolder.get(name))],
    ]);
  const names = [...isFolder.keys()].sort();
  return { value: m.array(at, ownValue(options, "withFileTypes") === true ? names.map(entryOf) : names) };
};

const listLater: Builtin = (...call) => {
  const answer = listFolder(...call);
  return answer && { value: { kind: "promise", value: answer.value } };
};

export const FOLDER_FUNCTIONS: Record<string, Builtin> = {
  "fs.readdirSync": listFolder,
  "fs.promises.readdir": listLater,
  "fs/promises.readdir": listLater,
};
