import { newestKnown } from "../workspace/dependency.js";
import { semver } from "../workspace/libraries.js";
import type { Dependency, Package } from "../workspace/types.js";

const SPECIFIER = /(?:from|import|require) ?\(?["']([^"'\n]+)["']/g;

/** What a file imports, told from its text with no parse. */
export function specifiersIn(text: string): string[] {
  const specifiers: string[] = [];
  for (let match = SPECIFIER.exec(text); match; match = SPECIFIER.exec(text)) specifiers.push(match[1] as string);
  return specifiers;
}

const TYPES_ONLY = /\b(?:import|export) type (?:\{[^{}]*\}|[\w$]+|\*(?: as [\w$]+)?) from ["']/g;

/** The same, less the imports of types, which load no code. */
export const loadedBy = (text: string): string[] => specifiersIn(text.replace(TYPES_ONLY, ""));

/** Deno's `npm:zod@3.25.76/v4` and `jsr:@zod/zod`, and the addresses that serve npm packages as modules. */
const REGISTRY_SPECIFIER =
  /^(?:(?:npm|jsr):\/?|https:\/\/(?:esm\.sh|esm\.run|unpkg\.com|cdn\.skypack\.dev|deno\.land\/x)\/)((?:@[^/@]+\/)?[^/@?]+)(?:@([^/?]+))?([^?]*)/;

/** Packages that JSR has under another name than npm. */
const NPM_NAMES = new Map([
  ["@zod/zod", "zod"],
  ["@valibot/valibot", "valibot"],
  ["@openai/openai", "openai"],
  ["@punkpeye/fastmcp", "fastmcp"],
  ["@glama/fastmcp", "fastmcp"],
]);

function readRegistrySpecifier(specifier: string): { name: string; range?: string; subpath: string } | undefined {
  const [, name, range, subpath = ""] = REGISTRY_SPECIFIER.exec(specifier) ?? [];
  return name ? { name: NPM_NAMES.get(name) ?? name, range, subpath: subpath.replace(/^\/mod\.ts$/, "") } : undefined;
}

/** A specifier as Node would have it: `npm:zod@3.25.76/v4` gives `zod/v4`. */
export function nodeSpecifier(specifier: string): string {
  const parts = readRegistrySpecifier(specifier);
  return parts ? parts.name + parts.subpath : specifier;
}

/** The `@scope/name` of `@scope/name/sub/path`. */
export const packageNameOf = (specifier: string): string => /^(?:@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? "";

/** The package, with the versions that `specifiers` name taking the place of its manifest's. */
export function withSpecifiedVersions(pkg: Package, specifiers: ReadonlySet<string>): Package {
  const dependency = (name: string): Dependency | undefined => {
    for (const specifier of specifiers) {
      const parts = readRegistrySpecifier(specifier);
      if (parts?.name !== name) continue;
      const listed = pkg.dependency(name);
      const range = parts.range && semver().validRange(parts.range);
      const version = (range && semver().minVersion(range)?.version) || (listed?.version ?? newestKnown(name));
      return { version, declared: true, specifier: listed?.declared ? undefined : specifier };
    }
    return pkg.dependency(name);
  };
  return Object.assign(Object.create(pkg) as Package, { dependency });
}

export const isRegistrySpecifier = (specifier: string): boolean => REGISTRY_SPECIFIER.test(specifier);
