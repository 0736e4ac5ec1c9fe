import { basename, dirname, resolve } from "node:path";
import type { FileChange } from "../model/change.js";
import { withoutExtension } from "../workspace/extensions.js";

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.\.?\/[^"'\n]+)["']/g;

/** An order in which every prefix of the changes still loads: the manifest, then each module before its importers. */
export function inWriteOrder(changes: FileChange[]): FileChange[] {
  const byModule = new Map(changes.map((change) => [withoutExtension(change.file), change]));
  const visited = new Set<FileChange>();
  const ordered: FileChange[] = [];
  const visit = (change: FileChange | undefined): void => {
    if (!change || visited.has(change)) return;
    visited.add(change);
    for (const [, specifier = ""] of change.after.matchAll(RELATIVE_IMPORT)) {
      visit(byModule.get(withoutExtension(resolve(dirname(change.file), specifier))));
    }
    ordered.push(change);
  };
  for (const change of changes.toSorted((a, b) => rank(a) - rank(b))) visit(change);
  return ordered;
}

function rank({ file, before }: FileChange): number {
  if (basename(file) === "package.json") return 0;
  return before === null ? 1 : 2;
}
