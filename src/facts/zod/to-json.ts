import { ANY, type ArgumentPath, type Pointer, type Schema, type SchemaObject } from "../../schema/types.js";
import { pathKey } from "../usage.js";
import type { Slot } from "./calls.js";
import type { TypeReader } from "./type-reader.js";
import type { ZodType } from "./zod-type.js";

/** A node of a tool's schema, with the Zod behind it. */
export interface ZodNode {
  pointer: Pointer;
  path: ArgumentPath;
  slot: Slot;
  type: ZodType;
  json: SchemaObject;
  /** Whether prototype keys are refused here or further out. */
  isGuarded: boolean;
}

const DEEPEST = 100;
const MOST_NODES = 20_000;

const referenceTo = (pointer: Pointer): string =>
  `#${pointer.map((key) => `/${encodeURIComponent(key.replaceAll("~", "~0").replaceAll("/", "~1"))}`).join("")}`;

function pathOf([keyword, key, ...rest]: Pointer): ArgumentPath {
  if (keyword === undefined) return [];
  if (keyword === "items" || keyword === "additionalProperties")
    return [ANY, ...pathOf(key === undefined ? [] : [key, ...rest])];
  return [...(keyword === "properties" ? [key as string] : keyword === "prefixItems" ? [ANY] : []), ...pathOf(rest)];
}

const isClosed = (node: SchemaObject): boolean => (node.additionalProperties ?? node.unevaluatedProperties) === false;
const mayBeObject = (node: SchemaObject): boolean => (node.type ?? "object") === "object" && !node.not;
const isPlainEnum = (node: SchemaObject): boolean => node.enum !== undefined && node.type === "string";

/** Writes out a Zod schema as the JSON Schema of what it accepts. An object that drops unknown keys is an open one. */
export class JsonWriter {
  /** By their pointers as JSON. */
  readonly nodes = new Map<string, ZodNode>();
  readonly #open = new Map<unknown, Pointer>();

  constructor(private readonly types: TypeReader) {}

  write(slot: Slot, pointer: Pointer, isGuarded = false, type = this.types.typeAt(slot)): SchemaObject {
    const identity = type.fields ?? type.anyOf ?? type.allOf ?? type.prefixItems ?? type.items ?? type.rest;
    const outer = this.#open.get(identity);
    if (outer) return { $ref: referenceTo(outer) };
    if (pointer.length > DEEPEST || this.nodes.size > MOST_NODES) return {};

    const json: SchemaObject = Object.fromEntries(Object.entries(type.json).filter(([, data]) => data !== undefined));
    const node = {
      pointer,
      path: pathOf(pointer),
      slot,
      type,
      json,
      isGuarded: isGuarded || json["x-safe-keys"] === true,
    };
    this.nodes.set(pathKey(pointer), node);
    if (identity) this.#open.set(identity, pointer);
    this.#writeParts(node);
    this.#open.delete(identity);
    return json;
  }

  #writeParts({ type, json, pointer, isGuarded }: ZodNode): void {
    const part = (slot: Slot, ...keys: string[]): SchemaObject => this.write(slot, [...pointer, ...keys], isGuarded);
    if (type.fields) {
      const fields = [...type.fields];
      json.properties = Object.fromEntries(fields.map(([key, field]) => [key, part(field, "properties", key)]));
      json.required = fields.filter(([, field]) => !(field.isOptional ?? this.#mayBeAbsent(field))).map(([key]) => key);
    }
    const rest = type.isPartial || type.rest;
    if (rest !== undefined) {
      const schema: Schema = typeof rest === "boolean" ? rest : part(rest, "additionalProperties");
      json.additionalProperties = typeof schema === "object" && schema.not ? false : schema;
    }
    if (type.items) json.items = part(type.items, "items");
    for (const keyword of ["prefixItems", "anyOf", "allOf"] as const) {
      const slots = type[keyword];
      if (slots) json[keyword] = slots.map((slot, index) => part(slot, keyword, `${index}`));
    }
    const branches = (json.anyOf ?? []) as SchemaObject[];
    const objects = branches.filter(mayBeObject);
    // It says nothing new, and shows that a union of overlapping strict objects needs no closing.
    if (objects.length > 1 && objects.every(isClosed)) json.unevaluatedProperties = false;
    if (branches.length > 0 && branches.every(isPlainEnum)) {
      delete json.anyOf;
      Object.assign(json, { type: "string", enum: branches.flatMap((branch) => branch.enum ?? []) });
    }
  }

  #mayBeAbsent(slot: Slot, depth = 0): boolean {
    const { isOptional, kind, anyOf = [] } = this.types.typeAt(slot);
    return isOptional ?? (kind === "unread" || (depth < 4 && anyOf.some((one) => this.#mayBeAbsent(one, depth + 1))));
  }
}
