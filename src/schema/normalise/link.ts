import { LIMITS, SchemaLimitError } from "../limits.js";
import { pointerToRef, refToPointer, valueAt } from "../refs.js";
import { innerSubschemas, inPlaceSubschemas } from "../subschemas.js";
import type { Json, Pointer, SchemaObject } from "../types.js";
import { readNode } from "./read-node.js";
import { quote, type Reading, reportDropped } from "./reading.js";
import { resolveUri } from "./uris.js";

/** Makes each reference a JSON pointer from the root, and reports those that lead nowhere. */
export function linkReferences(root: SchemaObject, reading: Reading): void {
  const adopted = new Map<string, Pointer>();

  /** A target under a key that is no keyword, such as `components`, has not been read yet. It moves to `$defs`. */
  function reach(pointer: Pointer, base: string): Pointer | undefined {
    const node = valueAt(root, pointer);
    if (typeof node === "boolean" || reading.places.has(node as SchemaObject)) return pointer;
    const raw = valueAt(reading.document, pointer) as Json | undefined;
    if (raw === undefined) return undefined;
    const ref = pointerToRef(pointer);
    if (!adopted.has(ref)) {
      const definitions = (root.$defs ??= {});
      const last = pointer.at(-1) ?? "";
      let name = last in definitions ? ref : last;
      while (name in definitions) name += "_";
      definitions[name] = readNode(raw, pointer, base, reading);
      adopted.set(ref, ["$defs", name]);
    }
    return adopted.get(ref);
  }

  for (const { place, keyword, ref } of reading.references) {
    const { resource, fragment } = resolveUri(ref, place.base);
    const start = reading.targets.get(resource);
    const below = refToPointer(fragment);
    const pointer = below ? start && [...start, ...below] : reading.targets.get(resource + fragment);
    const target = pointer && reach(pointer, resource);
    const drop = (reason: string): void => {
      // The mark tells hardening that this node may have keys which it does not show.
      if (place.node.$ref === undefined) (place.node["x-unenforced"] ??= []).push("$ref");
      reportDropped(reading, place, keyword, `${quote(ref)} ${reason}`, "unsupported");
    };

    if (!target) drop(start ? "names nothing in this schema" : "is in another document");
    else if (keyword === "$dynamicRef" && reading.dynamicAnchors.filter((anchor) => anchor === fragment).length > 1) {
      drop("has a target that depends on the way to it");
    } else if (place.node.$ref === undefined) place.node.$ref = pointerToRef(target);
    else (place.node.allOf ??= []).push({ $ref: pointerToRef(target) });
  }
}

/** Refuses a cycle of references that never moves on to a part of the value, and a chain that is too long. */
export function checkReferences(root: SchemaObject, reading: Reading): void {
  const tooDeep = (): Error =>
    new SchemaLimitError(`The schema's references lead more than ${LIMITS.referenceDepth} levels deep`);
  const heights = new Map<SchemaObject, number | "open">();
  const visited = new Set<SchemaObject>();

  function heightOf(node: SchemaObject, depth: number): number {
    const known = heights.get(node);
    if (known === "open") {
      const where = quote(pointerToRef(reading.places.get(node)?.pointer ?? []));
      throw new SchemaLimitError(`The $ref cycle through ${where} never bottoms out`);
    }
    if (depth + (known ?? 0) > LIMITS.referenceDepth) throw tooDeep();
    if (known !== undefined) return known;
    heights.set(node, "open");
    const height = inPlaceSubschemas(node, root).reduce(
      (most, next) => Math.max(most, 1 + heightOf(next, depth + 1)),
      0,
    );
    heights.set(node, height);
    return height;
  }

  function visit(node: SchemaObject, depth: number): void {
    if (visited.has(node)) return;
    if (depth > LIMITS.referenceDepth) throw tooDeep();
    visited.add(node);
    heightOf(node, 0);
    for (const next of [...innerSubschemas(node), ...inPlaceSubschemas(node, root)]) visit(next, depth + 1);
  }
  visit(root, 0);
}
