import { closure } from "../collections.js";
import { getOwn, typeOfValue } from "../json.js";
import { literalsOf } from "../policy/nodes.js";
import { onlyNodes } from "../subschemas.js";
import type { Schema, SchemaObject, TypeName } from "../types.js";
import type { Resolve } from "./document.js";

const ALL_TYPES: readonly TypeName[] = ["string", "number", "boolean", "null", "array", "object"];

/** Whether no other schema applies to a node's value, which is so for nearly all nodes. */
const isPlain = (schema: Schema | undefined): schema is SchemaObject =>
  typeof schema === "object" &&
  !(
    schema.$ref ??
    schema.allOf ??
    schema.anyOf ??
    schema.oneOf ??
    schema.if ??
    schema.then ??
    schema.else ??
    schema.dependencies ??
    schema.dependentSchemas
  );

const LEAF_KEYWORDS = new Set(
  `type title description default examples x-annotations enum const format pattern minLength maxLength
   minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);

/** Whether a node has one type that holds no other values, and no subschema. Most nodes are such. */
export function isLeaf(node: SchemaObject): boolean {
  for (const keyword in node) if (!LEAF_KEYWORDS.has(keyword)) return false;
  return typeof node.type === "string" && node.type !== "object" && node.type !== "array";
}

/** Answers questions about the schemas that apply to one value. */
export class Composition {
  private readonly types = new Map<SchemaObject, readonly TypeName[]>();
  private readonly listing = new Map<SchemaObject, boolean>();

  constructor(readonly resolve: Resolve) {}

  /** The nodes that always apply along with `schema`, itself included. */
  conjuncts(schema: Schema): SchemaObject[] {
    if (isPlain(schema)) return [schema];
    return reach([schema], (node) => this.alwaysApplied(node));
  }

  /** The nodes that can describe the same value as one of `schemas`, themselves included. */
  group(schemas: readonly Schema[]): SchemaObject[] {
    if (schemas.length === 1 && isPlain(schemas[0])) return [schemas[0]];
    return reach(schemas, (node) => [
      ...this.alwaysApplied(node),
      ...(node.anyOf ?? []),
      ...(node.oneOf ?? []),
      node.if,
      node.then,
      node.else,
      ...Object.values({ ...node.dependencies, ...node.dependentSchemas }),
    ]);
  }

  /** The types that `schema` may accept. Integers count as numbers. */
  typesOf(schema: Schema): readonly TypeName[] {
    if (typeof schema === "boolean") return schema ? ALL_TYPES : [];
    const { type: declared } = schema;
    if (typeof declared === "string" && !literalsOf(schema) && !schema["x-nullable"] && Boolean(isPlain(schema)))
      return [widen(declared)];
    const known = this.types.get(schema);
    if (known) return known;
    this.types.set(schema, ALL_TYPES);
    const limits = [
      schema.type && [schema.type].flat().map(widen),
      literalsOf(schema)?.map(typeOfValue).map(widen),
      ...this.alwaysApplied(schema).map((child) => this.typesOf(child)),
      ...[schema.anyOf, schema.oneOf].map((branches) => branches?.flatMap((branch) => this.typesOf(branch))),
    ];
    const types = ALL_TYPES.filter(
      (type) => (type === "null" && schema["x-nullable"]) || limits.every((limit) => !limit || limit.includes(type)),
    );
    this.types.set(schema, types);
    return types;
  }

  /** Whether every object that `schema` accepts is one whose properties it declares. */
  listsKeys(schema: Schema): boolean {
    if (typeof schema === "boolean") return !schema;
    const known = this.listing.get(schema);
    if (known !== undefined) return known;
    this.listing.set(schema, false);
    const lists =
      Object.keys(schema.properties ?? {}).length > 0 ||
      schema.additionalProperties === false ||
      !this.typesOf(schema).includes("object") ||
      this.alwaysApplied(schema).some((child) => this.listsKeys(child)) ||
      [schema.anyOf, schema.oneOf].some((branches) => branches?.every((branch) => this.listsKeys(branch)));
    this.listing.set(schema, lists);
    return lists;
  }

  /** Whether it can be shown that no value of the given types matches two of `branches`. */
  areDisjoint(branches: readonly Schema[], types: readonly TypeName[] = ALL_TYPES): boolean {
    return types.every((type) => {
      const rivals = branches.filter((branch) => this.typesOf(branch).includes(type));
      if (rivals.length < 2) return true;
      if (type === "null") return false;
      if (type !== "object") return this.haveDistinctLiterals(rivals.map((rival) => [rival]));
      const parts = rivals.map((rival) => this.conjuncts(rival));
      const tags = parts[0]?.flatMap((part) => part.required ?? []) ?? [];
      return tags.some(
        (tag) =>
          parts.every((nodes) => nodes.some((node) => node.required?.includes(tag))) &&
          this.haveDistinctLiterals(parts.map((nodes) => nodes.map((node) => getOwn(node.properties, tag) ?? true))),
      );
    });
  }

  private haveDistinctLiterals(rivals: Schema[][]): boolean {
    const lists = rivals.map((schemas) =>
      schemas
        .flatMap((schema) => this.conjuncts(schema))
        .map(literalsOf)
        .find(Boolean),
    );
    const values = lists.flatMap((list) => list ?? []);
    const areScalars = values.every((value) => value === null || typeof value !== "object");
    return lists.every(Boolean) && areScalars && new Set(values).size === values.length;
  }

  private alwaysApplied(node: SchemaObject): Schema[] {
    const target = this.resolve(node);
    return [...(target ? [target.schema] : []), ...(node.allOf ?? [])];
  }
}

function widen(type: TypeName): TypeName {
  return type === "integer" ? "number" : type;
}

function reach(
  start: readonly Schema[],
  next: (node: SchemaObject) => (Schema | string[] | undefined)[],
): SchemaObject[] {
  return [...closure(onlyNodes(start), (node) => onlyNodes(next(node)))];
}
