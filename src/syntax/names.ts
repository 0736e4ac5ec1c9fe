import type { Node } from "@babel/types";
import { walk } from "./walk.js";

/** Every name that is bound or referred to under a node, so that a new one can neither clash nor shadow. */
export function namesIn(root: Node): Set<string> {
  const names = new Set<string>();
  const labels = new Set<Node>();
  walk(root, (node) => {
    if ((node.type === "Identifier" || node.type === "JSXIdentifier") && !labels.has(node)) names.add(node.name);
    const label = "property" in node ? node.property : "key" in node ? node.key : undefined;
    if (label && !("computed" in node && node.computed) && !("shorthand" in node && node.shorthand)) labels.add(label);
  });
  return names;
}

/** The first of the wanted names that is free, or else the first with a number. It is then taken. */
export function claimName(taken: Set<string>, ...wanted: [string, ...string[]]): string {
  let name = wanted.find((one) => !taken.has(one));
  for (let count = 2; name === undefined; count++) if (!taken.has(wanted[0] + count)) name = wanted[0] + count;
  taken.add(name);
  return name;
}
