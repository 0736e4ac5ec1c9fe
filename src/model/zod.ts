import type { Node } from "@babel/types";
import type { ArgumentPath, Pointer, SchemaObject, TypeName } from "../schema/types.js";
import type { At } from "../syntax/parse.js";

/** The expression that gives a schema, where that is written out. */
export interface ZodExpression {
  at?: At;
  /** Whether it is the `id` of `{ id }`. */
  isShorthand?: boolean;
}

/** One call of a Zod chain: a factory such as `z.object(…)`, or a method of `receiver`. */
export interface ZodCall {
  name: string;
  at: At;
  /** The specifier that this Zod is imported by. */
  module: string;
  /** For a factory, the names between the import and its own, such as `coerce`. */
  namespaces: string[];
  hasArguments: boolean;
  /** Its first argument, where that is a string and all of it is known. */
  text?: string;
  receiver?: ZodExpression;
}

/** A value that the advertised schema refuses, and that the Zod turns into one that it takes. */
export interface LossyConversion {
  /** Follows the field's name in a sentence. */
  effect: string;
  advice: string;
  /** The type of the value that gets through, unless it can have any. */
  admits?: TypeName;
  /** Whether the connection guard lets that value through too, as one that a validator may convert. */
  passesGuard?: boolean;
  /** What is left of the effect behind the guard, where that refuses most such values and not all. */
  effectBehindGuard?: string;
  /** Whether it is that of `z.coerce.string()`, which a check ahead of it mends. */
  isCoercion?: boolean;
  /** Whether it takes a missing value, which an item of a list cannot be. */
  isOfAbsence?: boolean;
}

/** What is known of one Zod schema, apart from the schemas that it holds. */
export interface ZodTraits {
  kind: "object" | "record" | "any" | "string" | "other" | "unread";
  /** Its keywords. */
  json: SchemaObject;
  /** Whether it may have more fields than those that were read. */
  isPartial?: boolean;
  /** Whether a value is converted before it is checked, so that callers may send something else. */
  isConverted?: boolean;
  /** For one of the kind `unread`: whether it was read, and checks in a way that JSON Schema cannot say. */
  isCustom?: boolean;
  /** The calls whose result still has the methods of its class, such as `.strict()`, innermost first. */
  own: ZodCall[];
  /** Where the last of those is handed to something that hides its methods, such as `.optional()`. */
  wrappedAt?: ZodExpression;
  /** Every expression that it is made from, apart from what it holds. */
  trail: At[];
}

/** A node of a tool's schema, with the Zod behind it. */
export interface ZodNode extends ZodTraits, ZodExpression {
  pointer: Pointer;
  path: ArgumentPath;
  /** The same for all nodes that are one schema at run time. */
  id: number;
  /** For an object, its fields. */
  keys?: string[];
  /** What becomes of other keys. Undefined where they are dropped. */
  otherKeys?: "refused" | "taken";
  /** For a union, how many branches it has. */
  branches?: number;
  isIntersection: boolean;
  /** Whether `.partial()`, `.required()` or a condition decides if it is optional, and not its own schema. */
  isOverruled: boolean;
  /** Whether prototype keys are refused here or further out. */
  isGuarded: boolean;
  /** For an object behind `z.preprocess`: whether a good call still brings it only its own keys. */
  keepsToFields: boolean;
  /** For each refinement that looks at some fields only, those fields. */
  keysRefined?: string[][];
  loss?: LossyConversion;
}

export interface ZodSource {
  kind: "zod";
  /** The tool's name. */
  owner: string;
  at: At;
  /** The version of the package's Zod, where something tells. */
  version?: string;
  /** By the `pathKey` of their pointers, parents first. */
  nodes: Map<string, ZodNode>;
}

/** What it takes to tell who else would feel an edit to a tool's Zod. */
export interface PackageZod {
  /** Every Zod schema that was read, also those of tools that another package reports. */
  sources: ZodSource[];
  /** The functions and programs that run as the server starts. */
  runAtStart: ReadonlySet<Node>;
  /** The calls that only give their argument back. */
  identityCalls: ReadonlySet<Node>;
  /** Where code asks for the class of a schema, by the call that made the schema. */
  inspected: ReadonlyMap<Node, At>;
}
