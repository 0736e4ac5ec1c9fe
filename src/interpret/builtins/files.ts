import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { At } from "../../syntax/parse.js";
import { isJsonPath } from "../../workspace/extensions.js";
import { is, type Opaque, type Value } from "../values.js";
import type { Machine } from "../machine.js";
import { loadModule, requireFrom } from "../modules.js";
import type { Answer, Builtin } from "./index.js";

const isFileUrl = (value: Value): value is string => typeof value === "string" && value.startsWith("file:///");
export const toPath = (value: Value): Value => (isFileUrl(value) && !/%2f/i.test(value) ? fileURLToPath(value) : value);

/** Only a path from the module's own place is known: the working folder could be any. */
const fromModule =
  (compute: (...parts: string[]) => string): Builtin =>
  (_m, _at, args) =>
    args.every((arg) => typeof arg === "string") && isAbsolute(args[0] ?? "") ? { value: compute(...args) } : undefined;

export const fileUrl = (path: Value, base: Value): Answer =>
  typeof path === "string" && isFileUrl(base) && URL.canParse(path, base)
    ? { value: new URL(path, base).href }
    : undefined;

/** The contents of a JSON file of the package that `JSON.parse(readFileSync(path))` reads. */
export function parseJsonFile(m: Machine, at: At, { origin }: Opaque): Answer {
  if (origin.op !== "call" || !is(origin.callee, "opaque") || !/^fs\b.*\.readFile/.test(origin.callee.name ?? "")) {
    return undefined;
  }
  const path = toPath(origin.args[0]);
  if (typeof path !== "string" || !isJsonPath(path)) return undefined;
  if (!m.project.pkg.jsonFiles.includes(path) && !m.project.pkg.leftOut.has(path)) return undefined;
  const read = path === at.file.path ? undefined : loadModule(m, path)?.exports.get("default");
  return read && { value: read() };
}

export const FILE_FUNCTIONS: Record<string, Builtin> = {
  "path.join": fromModule(join),
  "path.resolve": fromModule(resolve),
  "path.dirname": fromModule(dirname),
  "url.fileURLToPath": (_m, _at, [url]) => (isFileUrl(url) ? { value: toPath(url) } : undefined),
  "module.createRequire": (m, at) => ({ value: requireFrom(m, at.file) }),
};
