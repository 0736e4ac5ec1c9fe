import { getHeapStatistics } from "node:v8";
import { perRun } from "../workspace/cache.js";
import { parseSource, type SourceFile } from "./parse.js";

/** Their trees then take about a fifth of the heap. */
const MOST_CHARACTERS = getHeapStatistics().heap_size_limit / 300;

const sharedFiles = perRun(() => ({ byPath: new Map<string, SourceFile>(), characters: 0 }));

/** Parses a file of a sibling package. Many packages import the same ones, so the trees are kept for the run. */
export function parseShared(path: string, text: string): SourceFile {
  const shared = sharedFiles("");
  const known = shared.byPath.get(path);
  if (known?.text === text) return known;
  if ((shared.characters += text.length) > MOST_CHARACTERS) {
    shared.byPath.clear();
    shared.characters = text.length;
  }
  const file = parseSource(path, text);
  shared.byPath.set(path, file);
  return file;
}
