// Copy on write. The server reads the real disk, and what it writes lands in the scratch folder, where it finds it
// again. A file that is not in its working directory is read from the project.
import fs = require("node:fs");
import path = require("node:path");
import settings = require("./settings.cjs");

const { copyFileSync, mkdirSync, statSync, chmodSync } = fs;
const { project, scratch, work, elsewhere } = settings;
const LARGEST_COPY = 2 ** 26;

const isIn = (folder: string, file: string): boolean => file === folder || file.startsWith(folder + path.sep);

function stat(file: string | undefined): fs.Stats | undefined {
  try {
    return file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The place in the scratch folder for an absolute path, and the real file that shows through where that is empty. */
function layersOf(file: string): { copy: string; real?: string } {
  if (!isIn(scratch, file)) return { copy: path.join(elsewhere, file.replace(/^(\w):/, "$1")), real: file };
  // The environment holds only what `--env` gives it.
  if (!isIn(work, file) || /^\.env(?:\.|$)/.test(path.basename(file))) return { copy: file };
  return { copy: file, real: path.join(project, path.relative(work, file)) };
}

function forReading(file: string): string {
  const { copy, real } = layersOf(file);
  if (real === undefined || file === work) return file;
  const copied = stat(copy);
  if (!copied) return real === file || stat(real) ? real : file;
  return copied.isDirectory() && stat(real) ? real : copy;
}

function forWriting(file: string): string {
  const { copy, real } = layersOf(file);
  if (real === undefined || stat(copy)) return copy;
  if (stat(path.dirname(real))) mkdirSync(path.dirname(copy), { recursive: true });
  const original = stat(real);
  if (original?.isDirectory()) mkdirSync(copy, { recursive: true });
  else if (original?.isFile() && original.size <= LARGEST_COPY) {
    copyFileSync(real, copy);
    chmodSync(copy, original.mode | 0o600);
  }
  return copy;
}

/** The path that the server meant. */
function nameOf(file: string): string {
  if (isIn(elsewhere, file)) return file.slice(elsewhere.length);
  return isIn(work, file) ? path.relative(work, file) || "." : file;
}

export = { forReading, forWriting, nameOf };
