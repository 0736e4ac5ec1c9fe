import type * as t from "@babel/types";
import type { Call } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import type { Code } from "./enforcement.js";
import type { Tool } from "./site.js";

export interface Sdk {
  /** Undefined where the package does not say. */
  version: string | undefined;
  /**
   * How it can be made to advertise a schema and refuse unknown keys. `config` is `registerTool(name, { inputSchema:
   * Schema }, handler)`, and `assignment` is `tool(name, Schema.shape, handler).inputSchema = Schema`.
   */
  form: "config" | "assignment" | "none";
  /** Whether the assignment works too. */
  canAssign: boolean;
  /** Whether the project's Zod is so old that the SDK brings a copy of its own, whose types differ. */
  hasOwnZod?: boolean;
}

/** A call of the SDK's `tool` or `registerTool` whose arguments are written out, so that it can be rewritten. */
export interface RegisterCall {
  at: At<Call>;
  sdk: Sdk;
  /** Whether the schema is an argument of its own, as for `tool`, or a property of a config object. */
  style: "positional" | "config";
  /** The position of the argument that is the schema, or that holds it. */
  schemaIndex: number;
  schema: SchemaArgument;
}

/** Where a call is given its schema. */
export interface SchemaArgument {
  /** The schema's expression or, for a config object that is written elsewhere, the config's. */
  at: At;
  kind: "value" | "shorthand" | "config";
  /** What gives the schema once more, where reading it twice does no harm. */
  reference?: Code;
}

/** How a call that registers raw shapes comes to refuse unknown keys. One change closes all of the call's tools. */
export interface StrictForm {
  call: RegisterCall;
  /** The name of the very Zod that the shapes are made with, and where to import it if the file does not. */
  zod: {
    name: Code;
    import?: { from: string; before: At };
    /** The import that gives the name as a type alone. */
    typeImport?: At;
  };
  /** For `Input.shape`, the strict object that `Input` itself gives, such as `Input.strict()`. */
  object?: Code;
  /**
   * `wrap` gives the call the object. `assign` sets it on the tool, and `hoist` first moves it to a constant, which is
   * named after the tool unless the call registers several.
   */
  change: { how: "wrap" } | { how: "assign"; shape: Code } | { how: "hoist"; toolName?: string };
  /** What gives the tool's name once more, so that some tools of a loop can be passed over. */
  name?: Code;
  /** The tools of the call that have a schema other than a raw shape. */
  otherTools: string[];
  /** Whether some tools of the call have no schema. */
  mayBeAbsent: boolean;
}

/** How one call comes to be given a schema that works. */
export interface Conversion {
  call: RegisterCall;
  tools: Tool[];
  /**
   * Where the Zod goes: in the call, or in the entries of a table that the call then reads. A table that also has
   * raw shapes gets shapes, and the call stays as it is. `nowhere` is for a ZodObject that only the call has wrong.
   */
  into: "call" | "entries" | "shapes" | "nowhere";
  /** The `X` of `zodToJsonSchema(X)`, where that is what the call is given. */
  zod?: At;
  replacements: Replacement[];
  /** Written types that said JSON Schema. */
  types: At[];
}

/** A JSON Schema's expression, which a Zod schema's name replaces. */
export interface Replacement {
  tool: Tool;
  entry: Entry;
  /** The object literal that the expression leads to. */
  literal?: At;
  handler?: At<t.Function>;
  /** What the JSON Schema told callers and the Zod cannot. */
  lostAnnotations: string[];
}

/** Where a tool is written: the call itself, a row of a table, or a call of a helper. */
export interface Entry {
  /** The object, tuple, class or call that holds the tool's parts. */
  holder: t.Node;
  schema: At;
  /** The property that the schema is the value of, if any. */
  key: string | undefined;
  isShorthand: boolean;
}
