import { sortedJson } from "../json.js";
import type { Pointer, Schema } from "../types.js";
import { freeName } from "../wording.js";

/** Past this many, a reference is hardened once for all its uses, so that shared references cannot multiply. */
const MOST_EXPANSIONS = 500;

/**
 * The `$defs` of a hardened schema. One definition of the source can need several: strict as a property's value,
 * open as a part of an `allOf`, and untouched under `not`.
 */
export class Definitions {
  readonly schemas = new Map<string, Schema>();
  private readonly settled = new Map<string, string>();
  private readonly underWay = new Map<string, { name: string; isRecursive: boolean }>();
  private readonly byContent = new Map<string, string>();
  private expansions = 0;

  /** A `$ref` to what `build` makes of the node at `pointer`. `use` tells apart the ways in which it is used. */
  refer(pointer: Pointer, use: string, build: () => Schema): string {
    const key = JSON.stringify([pointer, use]);
    const outer = this.underWay.get(key);
    if (outer) outer.isRecursive = true;
    return `#/$defs/${outer?.name ?? this.settled.get(key) ?? this.define(pointer, key, build)}`;
  }

  private define(pointer: Pointer, key: string, build: () => Schema): string {
    const stem = pointer.at(-1)?.replace(/[^\w-]/g, "_") || "root";
    const entry = { name: freeName(stem, (name) => this.schemas.has(name)), isRecursive: false };
    this.schemas.set(entry.name, true);
    this.underWay.set(key, entry);
    const schema = build();
    this.underWay.delete(key);

    const content = sortedJson([pointer, schema]);
    const twin = entry.isRecursive ? undefined : this.byContent.get(content);
    if (twin) this.schemas.delete(entry.name);
    else this.schemas.set(entry.name, schema);
    const name = twin ?? entry.name;
    this.byContent.set(content, name);
    if (entry.isRecursive || ++this.expansions > MOST_EXPANSIONS) this.settled.set(key, name);
    return name;
  }
}
