export type Json = null | boolean | number | string | JsonArray | JsonObject;
type JsonArray = Json[];
export interface JsonObject {
  [key: string]: Json;
}

export type Draft = "draft7" | "draft2020-12";
export type TypeName = "string" | "number" | "integer" | "boolean" | "null" | "array" | "object";

/** Where a node is in a schema document, such as `["properties", "tags", "items"]`. */
export type Pointer = readonly string[];

/** Where a value is in a call's arguments, such as `["tags", ANY]`. */
export type ArgumentPath = readonly string[];

/** In an `ArgumentPath`, any item of an array or any key of an object. */
export const ANY = "*";

export type Schema = boolean | SchemaObject;

/** A well-formed schema node. Subschemas stay at the pointers that they had in the user's document. */
export interface SchemaObject {
  $id?: string;
  $anchor?: string;
  $ref?: string;
  $defs?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
  title?: string;
  description?: string;
  default?: Json;
  examples?: Json[];
  type?: TypeName | TypeName[];
  enum?: Json[];
  const?: Json;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  items?: Schema | Schema[];
  prefixItems?: Schema[];
  additionalItems?: Schema;
  contains?: Schema;
  minContains?: number;
  maxContains?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  additionalProperties?: Schema;
  propertyNames?: Schema;
  required?: string[];
  minProperties?: number;
  maxProperties?: number;
  dependencies?: Record<string, Schema | string[]>;
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Record<string, Schema>;
  unevaluatedProperties?: Schema;
  unevaluatedItems?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;

  /** Added by normalising: the schema's own `x-` keywords, such as `x-mcp-header`, which only clients act on. */
  "x-annotations"?: JsonObject;
  /** Added by normalising: null passes, whatever the other keywords say. */
  "x-nullable"?: true;
  /** Added by normalising: keywords that could refuse a good value and are skipped. A `oneOf` acts as `anyOf`. */
  "x-unenforced"?: string[];
  /** Added by hardening: patterns that a string must also match. */
  "x-patterns"?: NamedPattern[];
  /** Added by hardening: `__proto__` and `constructor.prototype` are refused at any depth of this value. */
  "x-safe-keys"?: true;
  /** Added by hardening: a string of digits is converted to a number after it has passed. */
  "x-digits-to-number"?: true;
  /** Added by reading Zod: harmful strings that the user's own refinements let through. */
  "x-passes"?: string[];
  /** Its `anyOf` is no union: the program picks one branch, and calls are held to that alone. */
  "x-forms"?: boolean;
}

/** The keywords that normalising and hardening add, which a user cannot write. */
export const EXTENSIONS = new Set([
  "x-patterns",
  "x-safe-keys",
  "x-digits-to-number",
  "x-passes",
  "x-forms",
  "x-nullable",
  "x-unenforced",
  "x-annotations",
]);

/** One of our own forms of string, or a pattern from the config. */
export interface NamedPattern {
  name: string;
  source: string;
  flags: string;
  /** What a caller is told when a value does not match. */
  message: string;
  /** Whether the node's `maxLength` came with this pattern, and is not the user's. */
  setsMaxLength?: boolean;
}

/** A keyword that is malformed or cannot be enforced, or a pattern that can backtrack badly. */
export interface SchemaProblem {
  kind: "unsupported" | "malformed" | "slow-pattern";
  pointer: Pointer;
  keyword: string;
  reason: string;
}

export interface EmitOptions {
  zod: 3 | 4;
  language: "js" | "ts";
  /** Whether known formats are checked. */
  formats: boolean;
  /** Whether the Zod is what the SDK advertises: descriptions are kept, and its JSON Schema form must stay right. */
  advertised: boolean;
  /** Whether descriptions are kept. The default is `advertised`. */
  descriptions?: boolean;
  /** The exact version of Zod, where it is known. Some versions allow shorter code and some need more. */
  zodVersion?: string;
  /** The local name of Zod. The default is `z`. */
  z?: string;
  /** The local name of a helper of the runtime, which the caller supplies. The default is its own. */
  helperName?: (name: string) => string;
  /** Whether JavaScript needs types in comments. */
  checkJs?: boolean;
  /** Whether patterns from the config are kept from clients. */
  hidesPatterns?: boolean;
  /** Names that patterns and fragments must avoid. */
  taken?: ReadonlySet<string>;
}

/** One top-level statement of generated code, not yet formatted. */
export interface Declaration {
  name: string;
  kind: "helper" | "fragment" | "schema";
  code: string;
  /** The names of the declarations and the helpers that it refers to. */
  uses: string[];
  /** Of a root: whether it is a ZodObject, which has `.shape`. */
  hasShape?: boolean;
  /** Of a root: whether it has checks across keys, which `.shape` alone leaves out. */
  hasRootChecks?: boolean;
}

/** What a handler's code, the config and the rules say about one tool's arguments. */
export interface HardeningPolicy {
  /** Objects that stay open. */
  open?: ArgumentPath[];
  /** Keys that the handler reads and the schema does not declare. */
  extraKeys?: ArgumentPath[];
  /** Other spellings of a declared key: `alias` may stand in for the last key of `path`. */
  aliases?: { path: ArgumentPath; alias: string }[];
  /** Types that the handler visibly copes with, beyond the declared ones, such as a JSON string for an object. */
  extraTypes?: { path: ArgumentPath; type: TypeName }[];
  /** Objects that declare no keys and are meant to have none, where they would otherwise be free-form. */
  emptyObjects?: ArgumentPath[];
  /** Strings that reach the file system. */
  filePaths?: ArgumentPath[];
  /** Values that reach SQL or a shell, where an ID may not hold `;`. */
  interpolated?: ArgumentPath[];
  /** The pattern that the config gives an argument: false where it is no ID, undefined where the config is silent. */
  idPattern?(path: ArgumentPath): string | false | undefined;
  /** Whether the config leaves an object open. */
  isOpen?(path: ArgumentPath): boolean;
  /** Hardening to leave out. */
  without?: readonly ("open-object" | "loose-id")[];
}

export interface Hardened {
  schema: Schema;
  /** Nodes of the given schema that can take `additionalProperties: false` and then say just what is enforced. */
  advertise: Pointer[];
  /** Objects that were open and are now strict. */
  closed: { pointer: Pointer; path: ArgumentPath }[];
  /** Objects left open because their `type` values or description name keys that they do not declare. */
  leftOpen: { pointer: Pointer; path: ArgumentPath; reason: string }[];
  /** IDs that took any string and now have a pattern. */
  ids: { pointer: Pointer; path: ArgumentPath; pattern: NamedPattern }[];
}
