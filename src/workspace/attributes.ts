import { dirname, join } from "node:path";
import { perRun } from "./cache.js";
import { picomatch } from "./libraries.js";
import { parentInProject } from "./monorepo.js";
import { readOptional, relativePosix } from "./paths.js";

/** A line of a `.gitattributes` file that sets or unsets `linguist-generated`. */
interface Mark {
  matches(file: string): boolean;
  isGenerated: boolean;
}

const LINE = /^\s*(?:"([^"]+)"|([^\s#!]\S*))\s(?:.*\s)?([-!]?)linguist-generated(?:=(\S+))?(?:\s|$)/;

function marksIn(folder: string): Mark[] {
  const lines = readOptional(join(folder, ".gitattributes"))?.split("\n") ?? [];
  return lines.flatMap((line) => {
    const [, quoted, bare, unset, value] = LINE.exec(line) ?? [];
    const pattern = quoted ?? bare;
    // Unlike in `.gitignore`, a pattern that matches a folder says nothing of the files in it.
    if (pattern === undefined || pattern.endsWith("/")) return [];
    const glob = pattern.includes("/") ? pattern.replace(/^\/(?=.)/, "") : `**/${pattern}`;
    const matches = picomatch()(glob, { dot: true, nobrace: true, noextglob: true, nonegate: true });
    return { matches: (file) => matches(relativePosix(folder, file)), isGenerated: !unset && value !== "false" };
  });
}

/** From the repository's root down to `folder`. */
const marksFor = perRun((folder): Mark[] => {
  const parent = parentInProject(folder);
  return [...(parent === undefined ? [] : marksFor(parent)), ...marksIn(folder)];
});

/** Whether `.gitattributes` marks the file `linguist-generated`. As in git, the last line that matches decides. */
export function isMarkedGenerated(file: string): boolean {
  return marksFor(dirname(file)).findLast(({ matches }) => matches(file))?.isGenerated ?? false;
}
