import { hasKeyword, mayHoldTools } from "../frameworks/prefilter.js";
import { isConnectionGuard } from "../generated/connection/read.js";
import { formatOf } from "../generated/stamp.js";
import type { FileError } from "../model/audit.js";
import { importersOf, isTestFile } from "../syntax/importers.js";
import { Project, type RuledOut } from "../syntax/project.js";
import { specifiersIn } from "../syntax/specifiers.js";
import { isJsonPath } from "../workspace/extensions.js";
import { readSource } from "../workspace/read.js";
import type { Package } from "../workspace/types.js";

interface ProductCode {
  /** What has been read on the way, so that it need not be read again. */
  ruledOut: RuledOut | undefined;
  /** Generated files that were left out though they may hold tools. */
  unread: string[];
}

/** Takes the tests and generated files out of a package's lists, less those that turn out to be part of the product. */
export function narrowToProductCode(pkg: Package): ProductCode {
  const { leftOut } = pkg;
  if (leftOut.size === 0) return { ruledOut: undefined, unread: [] };
  const ruledOut = ruleOut(pkg.files.filter((file) => !leftOut.has(file)));
  const project = new Project(pkg, { ruledOut });
  const unread: string[] = [];

  for (const [file, kind] of leftOut) {
    if (kind === "test") {
      if (!isTestFile(project, file)) leftOut.delete(file);
    } else if (!isJsonPath(file) && !isTestFile(project, file)) {
      const text = project.text(file);
      // Our own module is kept up to date, however it is marked. One that has been emptied has no header to know it by.
      if (formatOf(text) !== undefined || isConnectionGuard(text) || text.trim() === "") leftOut.delete(file);
      else if (mayHoldTools(text)) unread.push(file);
    }
  }
  pkg.readOnly = unread.filter((file) => importersOf(project, [file]).some((importer) => !leftOut.has(importer)));
  for (const file of pkg.readOnly) leftOut.delete(file);
  pkg.files = pkg.files.filter((file) => !leftOut.has(file));
  pkg.jsonFiles = pkg.jsonFiles.filter((file) => !leftOut.has(file));
  return { ruledOut, unread: unread.filter((file) => leftOut.has(file)) };
}

/** A file with a suppression comment stays in, as that starts with "tool". */
function ruleOut(files: string[]): RuledOut {
  const ruledOut = new Map<string, string[]>();
  for (const file of files) {
    const { text, problem } = readSource(file);
    if (!problem && !hasKeyword(text)) ruledOut.set(file, specifiersIn(text));
  }
  return ruledOut;
}

/** For a package in which no tool was found. */
export function warnOfUnread({ unread }: ProductCode): FileError[] {
  const message =
    "may hold tools, and was left out as a bundle or as `linguist-generated`. Name it, or pass --include-tests.";
  return unread.slice(0, 1).map((file) => ({ file, message }));
}
