import { dirname } from "node:path";
import type { FileChange } from "../model/change.js";
import { repositoryOf } from "../workspace/git.js";
import { ownerOf } from "../workspace/manifest.js";
import { commonFolder, isInside, realPath, relativePosix } from "../workspace/paths.js";
import { changedRegions, type Region } from "./line-diff.js";

const CONTEXT = 3;
const SIGNS = { context: " ", removed: "-", added: "+" };

export interface HunkLine {
  kind: keyof typeof SIGNS;
  /** With its line ending, which only a file's last line can lack. */
  text: string;
}

/** Numbered as in a unified diff's `@@` line. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: HunkLine[];
}

/** A patch for `git apply`, with paths relative to `patchRoot`. */
export function renderPatch(changes: FileChange[], cwd: string): string {
  const folders = changes.map(({ file }) => dirname(realPath(file)));
  const root = patchRoot(folders, cwd);
  return changes
    .filter(({ before, after }) => before !== after)
    .map((change) => renderFile(change, relativePosix(root, realPath(change.file))))
    .join("");
}

/**
 * The folder to apply the patch in: the top of the repository, from which git reads a patch's paths wherever it runs,
 * else `cwd`. Where the changed `folders`, which are real paths, lie outside these, their own repository or package.
 */
export function patchRoot(folders: string[], cwd: string): string {
  const realCwd = realPath(cwd);
  const here = repositoryOf(realCwd) ?? realCwd;
  if (folders.every((folder) => isInside(here, folder))) return here;
  const common = commonFolder(folders);
  return repositoryOf(common) ?? ownerOf(common)?.root ?? common;
}

function renderFile(change: FileChange, path: string): string {
  const [from, to] = [quotePath(`a/${path}`), quotePath(`b/${path}`)];
  const isNew = change.before === null;
  const header = `diff --git ${from} ${to}\n${isNew ? "new file mode 100644\n" : ""}`;
  const hunks = hunksOf(change);
  if (hunks.length === 0) return header;
  // The tab tells where a name with spaces ends.
  const end = path.includes(" ") ? "\t\n" : "\n";
  return `${header}--- ${isNew ? "/dev/null\n" : from + end}+++ ${to}${end}${hunks.map(renderHunk).join("")}`;
}

function quotePath(path: string): string {
  const escaped = path.replace(/["\\\p{Cc}]/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return escaped === path ? path : `"${escaped}"`;
}

function renderHunk({ oldStart, oldLines, newStart, newLines, lines }: Hunk): string {
  const body = lines.map(
    ({ kind, text }) => SIGNS[kind] + text + (text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n"),
  );
  return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${body.join("")}`;
}

export function hunksOf(change: Pick<FileChange, "before" | "after">): Hunk[] {
  const before = splitLines(change.before ?? "");
  const after = splitLines(change.after);
  const groups: Region[][] = [];
  for (const region of changedRegions(before, after)) {
    const group = groups.at(-1);
    if (group && region.oldStart - (group.at(-1) as Region).oldEnd <= 2 * CONTEXT) group.push(region);
    else groups.push([region]);
  }
  return groups.map((group) => toHunk(group, before, after));
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function toHunk(regions: Region[], before: string[], after: string[]): Hunk {
  const lines: HunkLine[] = [];
  const add = (kind: HunkLine["kind"], source: string[], start: number, end: number): void => {
    for (const text of source.slice(start, end)) lines.push({ kind, text });
  };

  const first = regions[0] as Region;
  const lead = Math.min(CONTEXT, first.oldStart);
  let position = first.oldStart - lead;
  for (const { oldStart, oldEnd, newStart, newEnd } of regions) {
    add("context", before, position, oldStart);
    add("removed", before, oldStart, oldEnd);
    add("added", after, newStart, newEnd);
    position = oldEnd;
  }
  add("context", before, position, position + CONTEXT);

  const oldLines = lines.filter(({ kind }) => kind !== "added").length;
  const newLines = lines.filter(({ kind }) => kind !== "removed").length;
  return {
    oldStart: first.oldStart - lead + Math.sign(oldLines),
    oldLines,
    newStart: first.newStart - lead + Math.sign(newLines),
    newLines,
    lines,
  };
}
