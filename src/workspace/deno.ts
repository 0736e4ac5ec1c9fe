import { join } from "node:path";
import { addDependency } from "./json-edit.js";
import { jsonc } from "./libraries.js";
import { readOptional } from "./paths.js";
import type { FileChange, Package } from "./types.js";

interface DenoConfig {
  file: string;
  imports: Record<string, unknown>;
}

/** The deno.json that names the dependencies of a package with no package.json. */
export function denoConfigOf({ manifest, root }: Package): DenoConfig | undefined {
  for (const name of manifest === undefined ? ["deno.json", "deno.jsonc"] : []) {
    const file = join(root, name);
    const errors: never[] = [];
    const text = readOptional(file);
    const data = text && (jsonc().parse(text, errors, { allowTrailingComma: true }) as Record<string, unknown>);
    // Deno would pass over a separate import map once `imports` is there.
    const isUsable = data && errors.length === 0 && typeof data === "object" && !Array.isArray(data) && !data.importMap;
    if (isUsable) return { file, imports: { ...(data.imports as object) } };
  }
  return undefined;
}

/** Maps a bare name to its npm package. Deno then fetches it with no install. */
export function planImport(
  { file, imports }: DenoConfig,
  read: (file: string) => string,
  name: string,
  range: string,
): { changes: FileChange[] } {
  if (name in imports) return { changes: [] };
  const before = read(file);
  return { changes: [{ file, before, after: addDependency(before, name, `npm:${name}@${range}`, "imports") }] };
}
