import { resolve } from "node:path";
import { JsonFileError, readJsonFile } from "../config/json-file.js";
import { hasDefinitions } from "../frameworks/json-definitions.js";
import type { FileError } from "../model/audit.js";
import type { Json } from "../schema/types.js";
import { isJsonPath } from "../workspace/extensions.js";
import { realPath } from "../workspace/paths.js";
import type { Package } from "../workspace/types.js";

/** `[]`, `{}` or `{ "tools": [] }`, which is what a failed export of a list leaves. */
function isHollow(data: Json): boolean {
  const pending = [data];
  for (const value of pending) {
    if (typeof value !== "object") return false;
    for (const part of Object.values(value ?? {})) pending.push(part);
  }
  return true;
}

/**
 * A JSON file that a folder happens to hold is passed over if it has no tools, but one that the user names was meant
 * to have some. One with other data only gets a warning, as a commit hook names every changed file. One that cannot be
 * read is taken out of its package, so that it is reported once.
 */
export function vetNamedJson(
  cwd: string,
  paths: string[],
  packages: Package[],
): { errors: FileError[]; warnings: FileError[] } {
  const errors: FileError[] = [];
  const warnings: FileError[] = [];
  for (const file of new Set(paths.map((path) => realPath(resolve(cwd, path))))) {
    const pkg = isJsonPath(file) && packages.find(({ jsonFiles }) => jsonFiles.includes(file));
    if (!pkg) continue;
    try {
      const data = readJsonFile(file);
      if (isHollow(data)) errors.push({ file, message: "is empty: it holds no tool definitions" });
      else if (!hasDefinitions(data)) warnings.push({ file, message: "holds no tool definitions" });
    } catch (error) {
      if (!(error instanceof JsonFileError)) throw error;
      errors.push({ file, line: error.line, message: error.reason });
      pkg.jsonFiles = pkg.jsonFiles.filter((other) => other !== file);
    }
  }
  return { errors, warnings };
}
