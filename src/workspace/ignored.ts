import { dirname, join } from "node:path";
import type { Ignore } from "ignore";
import { cached, perRun } from "./cache.js";
import { ignoredPaths, repositoryOf } from "./git.js";
import { ignore } from "./libraries.js";
import { ancestors, isInside, readOptional, relativePosix } from "./paths.js";

export type IsIgnored = (path: string, isFolder: boolean) => boolean;

const ignoreNothing: IsIgnored = () => false;

const listingOf = perRun((): { scope?: string; isIgnored: IsIgnored } => ({ isIgnored: ignoreNothing }));

/** What to skip in a walk from `folder`. Whoever names an ignored folder wants all that is in it. */
export function ignoredUnder(folder: string): IsIgnored {
  const repository = repositoryOf(folder);
  if (repository === undefined) return ignoreNothing;

  const listing = listingOf(repository);
  if (listing.scope === undefined || !isInside(listing.scope, folder)) {
    // The first question is kept narrow. A second one covers the repository, so that there is never a third.
    const scope = listing.scope === undefined ? folder : repository;
    const paths =
      ignoredPaths(repository, scope) ?? (scope === repository ? undefined : ignoredPaths(repository, repository));
    listing.scope = paths ? scope : repository;
    listing.isIgnored = paths ? (path) => paths.has(path) : matchIgnoreFiles(repository);
  }
  const { isIgnored } = listing;
  const way = ancestors(folder).filter((step) => step.length > repository.length);
  return way.some((step) => isIgnored(step, true)) ? ignoreNothing : isIgnored;
}

interface IgnoreFile {
  base: string;
  rules: Ignore;
}

/** For a checkout that git cannot read, as in a container without it. Tracked files cannot be told apart here. */
function matchIgnoreFiles(repository: string): IsIgnored {
  const byFolder = new Map<string, IgnoreFile[]>();
  const load = (base: string, name: string): IgnoreFile[] => {
    const text = readOptional(join(base, name));
    return text === undefined ? [] : [{ base, rules: ignore()().add(text) }];
  };
  const nearestFirst = (folder: string): IgnoreFile[] =>
    cached(byFolder, folder, () => [
      ...load(folder, ".gitignore"),
      ...(folder === repository ? load(folder, ".git/info/exclude") : nearestFirst(dirname(folder))),
    ]);
  return (path, isFolder) => {
    for (const { base, rules } of nearestFirst(dirname(path))) {
      const { ignored, unignored } = rules.test(relativePosix(base, path) + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
}
