import type * as t from "@babel/types";
import { addTo } from "../schema/collections.js";
import { freeName } from "../schema/wording.js";
import { walk } from "./walk.js";
import { perObject } from "../workspace/cache.js";

/** The child of a node that is spelled like a variable and is none: the `b` of `a.b`, `{ b: 1 }` or `import { b as c }`. */
function labelOf(node: t.Node): t.Node | null | undefined {
  if (node.type === "ImportSpecifier") return node.imported;
  if (node.type === "TSQualifiedName") return node.right;
  if ("label" in node) return node.label;
  if ("computed" in node && node.computed) return undefined;
  return "property" in node ? node.property : "key" in node ? node.key : undefined;
}

interface Identifiers {
  /** All but the labels, in source order. */
  mentions: t.Identifier[];
  mentionsByName: Map<string, t.Identifier[]>;
  /** Each with the labels too. */
  allByName: Map<string, t.Identifier[]>;
  /** The labels that name another module's export or a namespace's member. */
  foreign: string[];
}

const indexOf = perObject((root: t.Node): Identifiers => {
  const index: Identifiers = { mentions: [], mentionsByName: new Map(), allByName: new Map(), foreign: [] };
  const owners = new Map<t.Node, t.Node>();
  walk(root, (node) => {
    if (node.type !== "Identifier" && node.type !== "JSXIdentifier") {
      const label = labelOf(node);
      if (label) owners.set(label, node);
      return;
    }
    const [identifier, owner] = [node as t.Identifier, owners.get(node)];
    addTo(index.allByName, node.name, identifier);
    if (owner?.type === "ImportSpecifier" || owner?.type === "TSQualifiedName") index.foreign.push(node.name);
    if (owner) return;
    index.mentions.push(identifier);
    addTo(index.mentionsByName, node.name, identifier);
  });
  return index;
});

/** Every identifier under a node that names a variable or a type, where it is declared too. Shadowing is ignored. */
export const identifiersIn = (root: t.Node): readonly t.Identifier[] => indexOf(root).mentions;

/** Those among `identifiersIn` that have this name. */
export const mentionsOf = (name: string, root: t.Node): readonly t.Identifier[] =>
  indexOf(root).mentionsByName.get(name) ?? [];

/** Every identifier of this name under a node, properties and keys included. */
export const occurrencesOf = (name: string, root: t.Node): readonly t.Identifier[] =>
  indexOf(root).allByName.get(name) ?? [];

/** The names in use under a node, so that a new one can neither clash nor shadow. */
export function namesIn(root: t.Node): Set<string> {
  const { mentionsByName, foreign } = indexOf(root);
  return new Set([...mentionsByName.keys(), ...foreign]);
}

/** The first of the wanted names that is free, or else the first with a number. It is then taken. */
export function claimName(taken: Set<string>, ...wanted: [string, ...string[]]): string {
  const name = wanted.find((one) => !taken.has(one)) ?? freeName(wanted[0], (one) => taken.has(one));
  taken.add(name);
  return name;
}
