import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { At } from "../../syntax/parse.js";
import type { Json } from "../../schema/types.js";
import { perRun } from "../../workspace/cache.js";
import { isJsonPath } from "../../workspace/extensions.js";
import { yaml } from "../../workspace/libraries.js";
import { isInside, readOptional } from "../../workspace/paths.js";
import { is, unknown, type Value } from "../values.js";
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

/** The file whose text a value is, as from `readFileSync(path)` or `readFileSync(path).toString()`. */
function fileBehind(text: Value): Value {
  if (!is(text, "opaque") || text.origin.op !== "call" || !is(text.origin.callee, "opaque")) return undefined;
  const { name = "", origin } = text.origin.callee;
  if (origin.op === "member" && origin.key === "toString") return fileBehind(origin.object);
  return /^fs\b.*\.readFile(?:Sync)?$/.test(name) ? toPath(text.origin.args[0]) : undefined;
}

/** Other YAML is taken for settings, which differ from one deployment to the next. */
const DEFINES_SCHEMAS = /^\s*(?:openapi|swagger|input_?schema):/im;

const definitionsIn = perRun((path): Json | undefined => {
  const text = readOptional(path) ?? "";
  if (!DEFINES_SCHEMAS.test(text)) return undefined;
  try {
    return yaml().parse(text, { merge: true, uniqueKeys: false, maxAliasCount: -1, logLevel: "error" }) as Json;
  } catch {
    return undefined;
  }
});

const parseYamlFile: Builtin = (m, at, [text]) => {
  const path = fileBehind(text);
  const data = typeof path === "string" && isInside(m.project.pkg.root, path) ? definitionsIn(path) : undefined;
  return data === undefined ? undefined : { value: m.data(at, data) };
};

/** The contents of a JSON file of the package that `JSON.parse(readFileSync(path))` reads. */
export function parseJsonFile(m: Machine, at: At, text: Value): Answer {
  const path = fileBehind(text);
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
  "url.pathToFileURL": (m, at, [path]) =>
    typeof path === "string" && isAbsolute(path)
      ? { value: { ...m.object(at, [["href", pathToFileURL(path).href]]), proto: unknown(at) } }
      : undefined,
  "js-yaml.load": parseYamlFile,
  "yaml.parse": parseYamlFile,
  "module.createRequire": (m, at) => ({ value: requireFrom(m, at.file) }),
};
