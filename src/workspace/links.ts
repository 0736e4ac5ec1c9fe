import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { perRun } from "./cache.js";

const linksIn = perRun((root) => {
  try {
    const links = readdirSync(root, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.flatMap(({ name }) => (name === "node_modules" ? [] : join(root, name, sep)));
  } catch {
    return [];
  }
});

/** Whether a path leads through a symbolic link at the top of a package. */
export const isBehindLink = (root: string, path: string): boolean =>
  linksIn(root).some((link) => (path + sep).startsWith(link));
