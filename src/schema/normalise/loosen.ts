import { addTo, closure } from "../collections.js";
import { innerSubschemas, inPlaceSubschemas } from "../subschemas.js";
import type { Schema, SchemaObject } from "../types.js";
import type { Reading } from "./reading.js";

/**
 * A node that lost a keyword accepts too much. Under `not`, `oneOf`, `if` or `maxContains` that would turn into
 * refusing too much, so those keywords are switched off and reported as well.
 */
export function loosenAroundDroppedKeywords(root: SchemaObject, reading: Reading): void {
  const inexact = withAncestors(root, reading);
  const isInexact = (schema: Schema | undefined): boolean => typeof schema === "object" && inexact.has(schema);

  for (const node of inexact) {
    const hidesEvaluation = reading.weakened.has(node) || inPlaceSubschemas(node, root).some(isInexact);
    const unsafe = {
      not: isInexact(node.not),
      if: isInexact(node.if),
      oneOf: node.oneOf?.some(isInexact),
      maxContains: node.maxContains !== undefined && isInexact(node.contains),
      unevaluatedProperties: node.unevaluatedProperties !== undefined && hidesEvaluation,
      unevaluatedItems: node.unevaluatedItems !== undefined && hidesEvaluation,
    };
    for (const [keyword, isUnsafe] of Object.entries(unsafe)) {
      if (!isUnsafe) continue;
      (node["x-unenforced"] ??= []).push(keyword);
      const effect = keyword === "oneOf" ? "it is checked as anyOf" : "it is not checked";
      reading.problems.push({
        kind: "unsupported",
        pointer: reading.places.get(node)?.pointer ?? [],
        keyword,
        reason: `it depends on a part that cannot be enforced, so ${effect}`,
      });
    }
  }
}

function withAncestors(root: SchemaObject, { places, weakened }: Reading): Set<SchemaObject> {
  const parents = new Map<SchemaObject, SchemaObject[]>();
  const nodes = new Set(places.keys());
  for (const node of nodes) {
    for (const child of [...innerSubschemas(node), ...inPlaceSubschemas(node, root)]) {
      addTo(parents, child, node);
      nodes.add(child);
    }
  }
  return closure(weakened, (node) => parents.get(node) ?? []);
}
