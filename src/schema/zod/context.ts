import type * as helpers from "../../runtime/zod/index.js";
import { LIMITS, SchemaLimitError } from "../limits.js";
import type { EmitOptions, Schema, SchemaObject, TypeName } from "../types.js";
import type { Module, Piece } from "./module.js";

export type HelperName = keyof typeof helpers;

export type Keyword = keyof SchemaObject;

/** Undefined stands for every type. */
export type Types = readonly TypeName[] | undefined;

/** The source of a Zod schema. */
export interface Expression {
  code: string;
  /** Whether it is a ZodObject. */
  hasShape?: boolean;
}

/** The source of a function that adds issues, and the keywords that it enforces. */
export interface Check {
  code: string;
  keywords: Keyword[];
}

/** A Zod schema, and the checks that it still needs. */
export interface Unchecked extends Expression {
  checks: Check[];
}

/** Where a subschema is used. */
export interface Use {
  /** The property or definition that a constant would be named after. */
  name: string;
  /** The types that the surrounding schema allows. The result enforces them too. */
  within?: Types;
}

/** The state of converting one root. */
export interface Context {
  root: Schema;
  module: Module;
  options: EmitOptions;
  z: string;
  /** Converts a subschema, with its annotations. */
  convert(schema: Schema, use: Use, isOptional?: boolean): Expression;
  converted: Map<Schema, Expression>;
  /** The targets of references that are being converted, each with its constant once it has met itself. */
  open: Map<Schema, Piece | undefined>;
  /** The targets of references whose keywords are being converted as part of another node. */
  merging: Set<Schema>;
  typeAliases: Map<Schema, Piece>;
  knownTypes: Map<Schema, Types>;
  steps: number;
  depth: number;
}

export function call(context: Context, helper: HelperName, ...args: (string | number | undefined)[]): string {
  return `${context.module.helper(helper)}(${args.filter((arg) => arg !== undefined).join(", ")})`;
}

export function isEnforced(node: SchemaObject, keyword: Keyword): boolean {
  return node[keyword] !== undefined && !node["x-unenforced"]?.includes(keyword);
}

export function countStep(context: Context): void {
  if (++context.steps > LIMITS.steps)
    throw new SchemaLimitError(`The schema takes more than ${LIMITS.steps} steps to convert`);
  if (context.depth > 2 * LIMITS.referenceDepth)
    throw new SchemaLimitError("The schema's references lead too deep to convert");
}

/** The minor version of Zod 4, where it is known. */
export function zod4Minor({ options }: Context): number | undefined {
  const minor = /^4\.(\d+)\./.exec(options.zodVersion ?? "")?.[1];
  return minor === undefined ? undefined : Number(minor);
}
