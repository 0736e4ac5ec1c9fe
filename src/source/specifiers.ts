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
