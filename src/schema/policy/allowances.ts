import { ANY, type ArgumentPath, type HardeningPolicy, type TypeName } from "../types.js";

/** What the policy says about the value at one path. */
export interface LocalPolicy {
  open: boolean;
  isEmpty: boolean;
  extraKeys: string[];
  aliases: { key: string; alias: string }[];
}

export function policyAt(policy: HardeningPolicy, path: ArgumentPath): LocalPolicy {
  const isHere = (selector: ArgumentPath): boolean => isPath(selector, path);
  const keysRead = (policy.extraKeys ?? []).filter((key) => key.length > path.length && leadsTo(path, key));
  return {
    open:
      policy.without?.includes("open-object") === true ||
      policy.open?.some(isHere) === true ||
      policy.isOpen?.(path) === true ||
      keysRead.some((key) => key.length === path.length + 1 && key.at(-1) === ANY),
    isEmpty: policy.emptyObjects?.some(isHere) === true,
    extraKeys: keysRead.map((key) => key[path.length] ?? ANY).filter((key) => key !== ANY && key !== "__proto__"),
    aliases: (policy.aliases ?? [])
      .filter((entry) => entry.path.length > 0 && isHere(entry.path.slice(0, -1)))
      .map((entry) => ({ key: entry.path.at(-1) ?? "", alias: entry.alias })),
  };
}

export const extraTypesAt = ({ extraTypes = [] }: HardeningPolicy, path: ArgumentPath): TypeName[] =>
  extraTypes.filter((entry) => isPath(entry.path, path)).map((entry) => entry.type);

export const isFilePathAt = ({ filePaths = [] }: HardeningPolicy, path: ArgumentPath): boolean =>
  filePaths.some((selector) => isPath(selector, path) && isCoveredBy(path, selector));

export const isInterpolatedAt = ({ interpolated = [] }: HardeningPolicy, path: ArgumentPath): boolean =>
  interpolated.some((selector) => leadsTo(path.slice(0, selector.length), selector));

/** Whether one of the policy's lists speaks of the value at `path` or of something in it. */
export function policyReaches(policy: HardeningPolicy, path: ArgumentPath): boolean {
  const selectors = [
    ...[policy.open, policy.extraKeys, policy.emptyObjects, policy.filePaths, policy.interpolated].flatMap(
      (paths) => paths ?? [],
    ),
    ...[...(policy.aliases ?? []), ...(policy.extraTypes ?? [])].map((entry) => entry.path),
  ];
  return selectors.some((selector) => selector.length >= path.length && leadsTo(path, selector));
}

const isPath = (selector: ArgumentPath, path: ArgumentPath): boolean =>
  selector.length === path.length && leadsTo(path, selector);

/** One schema describes all items of a list, so what is allowed for one item is allowed for all. */
function leadsTo(path: ArgumentPath, selector: ArgumentPath): boolean {
  return path.every((step, index) => selector[index] === step || selector[index] === ANY || step === ANY);
}

function isCoveredBy(path: ArgumentPath, selector: ArgumentPath): boolean {
  return path.every((step, index) => selector[index] === step || selector[index] === ANY);
}
