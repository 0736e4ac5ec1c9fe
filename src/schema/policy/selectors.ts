import { ANY, type ArgumentPath, type HardeningPolicy } from "../types.js";

/** Picks arguments. Both parts take `*` as a wildcard; `property` is a key's name or a dotted path from the root. */
export interface ArgumentSelector {
  tool?: string;
  property?: string;
}

export interface Selections {
  /** The last match wins. `pattern: false` means that the property is not an ID. */
  ids?: (ArgumentSelector & { pattern: string | false })[];
  /** Objects to leave open. Without `property`, the tool's root. */
  open?: ArgumentSelector[];
}

/** What the config's `ids` and `open` say about one tool. */
export function configuredPolicy({ ids = [], open = [] }: Selections, tool: string): HardeningPolicy {
  const lastFirst = [...ids].reverse();
  return {
    idPattern: (path) => lastFirst.find((entry) => selects({ property: "*id", ...entry }, tool, path))?.pattern,
    isOpen: (path) => open.some((entry) => selects(entry, tool, path)),
  };
}

function selects({ tool = "*", property }: ArgumentSelector, name: string, path: ArgumentPath): boolean {
  const keys = path.filter((key) => key !== ANY);
  if (!matchesWildcard(tool, name)) return false;
  if (property === undefined) return keys.length === 0;
  return keys.length > 0 && [keys.join("."), keys.at(-1) ?? ""].some((text) => matchesWildcard(property, text));
}

export function matchesWildcard(pattern: string, text: string): boolean {
  if (!pattern.includes("*")) return pattern === text;
  const parts = pattern.split("*").map((part) => part.replace(/[\\^$.|?+()[\]{}]/g, "\\$&"));
  return new RegExp(`^${parts.join("[^]*")}$`).test(text);
}
