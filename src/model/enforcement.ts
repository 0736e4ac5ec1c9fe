import type * as t from "@babel/types";
import type { Schema } from "../schema/types.js";
import type { Chain } from "../syntax/chains.js";
import type { At, SourceFile } from "../syntax/parse.js";
import type { Conversion } from "./register-call.js";
import type { Tool } from "./site.js";

/** The text of an expression, as it can be written at one place in the user's file. */
export type Code = string;

/** How a site can be made to hold calls to its tools' schemas. It describes, and `fix/enforce.ts` edits. */
export type Enforcement =
  /** `unplaced` holds the tools that no slot can cover. Its `why` also says what to do instead. */
  (
    | { kind: "guard"; slots: GuardSlot[]; existing?: GuardedTools[]; unplaced?: { tools: Tool[]; why: string } }
    /** The SDK does the checking, once these calls give it Zod in a form that it can use. */
    | { kind: "register"; conversions: Conversion[] }
    /** The library does the checking, once the schema is under the key that it reads. */
    | { kind: "rename-key"; property: At<t.ObjectProperty>; to: string }
    /** `why` also says what to do instead. */
    | { kind: "none"; why?: string }
  ) & {
    /** Set for a dispatcher or a loop: why a tool that is in no `own-zod` slot cannot be checked with the Zod that it advertises. */
    whyNotOwnZod?: string;
  };

export interface GuardedTool {
  tool: Tool;
  /** The name that the guard is called with. */
  key: string;
  aliases?: string[];
  /** What the maintainer should know once the tool has this guard. */
  review?: string;
}

/** Tools whose calls pass the generated guard at `at` already, so that only its table has to change. */
export interface GuardedTools {
  at: At;
  tools: GuardedTool[];
}

/** A place for a guard, with what it has in sight there and how it can refuse. */
export interface GuardSlot {
  /** The statement that the guard goes before, an arrow's expression body, or a function's empty body. */
  before: At;
  tools: GuardedTool[];
  /** The called tool's name. It is a literal where only one tool's calls come here. */
  name: Code | { literal: string };
  args: Chain;
  /** Set where `args` starts with this function's first parameter, which may have yet to be given that name. */
  handler?: At<t.Function>;
  checker: Checker;
  refusal: Refusal;
}

export type Checker = TableChecker | OwnZodChecker | InlineChecker;

/** The generated module, which looks a tool's schema up by its name. */
export interface TableChecker {
  kind: "table";
  /** Whether the arguments are still JSON text. */
  takesText?: boolean;
  /** The calls of `JSON.parse` that the guard takes over. The default is those of the handler's parameter. */
  parses?: At[];
  madeNames?: MadeName[];
  /** Leaves the code below as it is, because much of it belongs to tools that the guard lets through. */
  keepsReferences?: boolean;
}

/** A tool's name that is made at run time. */
export interface MadeName {
  code: Code;
  /** What its schema is listed under. */
  key: string;
}

/** The Zod that the tools advertise. The handlers still get what was sent. */
export interface OwnZodChecker {
  kind: "own-zod";
  /** An expression such as `tool.schema`, which is the called tool's Zod whichever tool that is. */
  shared?: Code;
  schemas: OwnZod[];
  /** Whether the arguments are still JSON text. */
  takesText?: boolean;
  /** Whether a refusal is text for a model, and no MCP result. */
  isForModel?: boolean;
  /** Where several checks share their helpers: the first of them. */
  helpersAt?: At;
}

export interface OwnZod {
  tool: Tool;
  /** Why a check with it could refuse a good call, whatever the config says. */
  obstacle?: string;
  /** Its case in a lookup by name, or why it can have none. */
  lookupCase: LookupCase | string;
  /** The lookup of an earlier run, where the tool's calls pass one. */
  lookup?: At<t.SwitchStatement>;
}

/** How the top level of a file can name the Zod that calls with these names are checked against. */
export interface LookupCase {
  names: string[];
  /** A variable or an export, and the properties that lead from it to the schema. */
  chain: Chain;
  /** The file to import it from. */
  from?: SourceFile;
  /** Its declaration, where that has to be exported first. */
  toExport?: t.Statement;
  /** The schema, where it is written in place and has to be given the chain's name first. */
  toHoist?: At;
}

/** One tool's Zod, declared in the handler's own file. Its `parse` throws. */
export interface InlineChecker {
  kind: "inline";
  zod: Code;
  schema: Schema;
  /** Whether the SDK's types reach the handler's parameter, which then needs none of its own. */
  isTypedByCall: boolean;
}

/** A refusal in place of a handler's result: the bare message, `{ error: message }`, or `[{ text: message }]`. */
export type RefusalForm = "text" | "object" | "blocks";

export type Refusal =
  | { how: "throw" }
  /** Returns an MCP result with `isError`. */
  | { how: "error-result" }
  /** The same, unless the call asked for a task. `task` is `params.task`; without it, every call is taken for one. */
  | { how: "task-error"; task?: Code }
  | { how: "return"; form: RefusalForm }
  /** The statement that hands over a result is repeated for the refusal, with the bookkeeping around it. */
  | { how: "repeat"; statements: t.Node[]; result: t.ObjectExpression; exit: "continue" | "return" | undefined }
  /** The refusal takes the place of the expression that calls the handler. `isRead`: fields are read outside it. */
  | { how: "replace"; expression: t.Node; form: RefusalForm; isRead: boolean }
  /** The refusal is put in the variable that a branching statement fills. */
  | { how: "assign"; statement: t.Node; variable: string; form: RefusalForm; isRead: boolean };
