import { denoConfigOf, planImport } from "./deno.js";
import { addDependency } from "./json-edit.js";
import { keysAt, manifestIn } from "./manifest.js";
import type { FileChange, Package } from "./types.js";

export const installCommand = ({ manager }: Package, spec: string): string =>
  `${manager} ${manager === "npm" ? "install" : "add"} ${spec}`;

/** Makes a package a dependency, unless the manifest has it. `read` gives a file's current text. */
export function planDependency(
  pkg: Package,
  read: (file: string) => string,
  { name, range }: { name: string; range: string },
): { changes: FileChange[]; install?: string } {
  const { manifest: file, manager, root } = pkg;
  const deno = denoConfigOf(pkg);
  if (deno) return planImport(deno, read, name, range);
  if (file === undefined) return { changes: [], install: installCommand(pkg, name) };
  const manifest = manifestIn(root);
  const isListed = ["dependencies", "devDependencies"].some((field) => keysAt(manifest?.data, field).includes(name));
  if (isListed || manifest?.error) return { changes: [] };
  const before = read(file);
  return { changes: [{ file, before, after: addDependency(before, name, range) }], install: `${manager} install` };
}
