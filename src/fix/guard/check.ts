import type { TextEdit } from "../../model/change.js";
import type { Code } from "../../model/enforcement.js";
import type { Expression, Statement } from "./code.js";

/** A checker's part of a guard. */
export interface Check {
  /** The statement that checks the arguments. */
  statement: Statement;
  /** Absent where that statement throws by itself. */
  verdict?: Verdict;
  /** A statement for calls that have passed. */
  afterwards?: Statement;
  /** The arguments, once they have passed. */
  data: Code;
  /** Set where the parameter's own type and default go: the annotation in their place, which may be empty. */
  annotation?: string;
  /** The helpers and imports that it needs, and the uses of the arguments that it takes over. */
  edits: TextEdit[];
}

/** How code can tell a refused call, and the forms in which the refusal can be had. */
export interface Verdict {
  failed: Expression;
  passed: Code;
  message: Code;
  error: Expression;
  /** An MCP result with `isError`. */
  result: Expression;
}

/** Statements for the guard, and edits to the code around it. */
export interface Written {
  statements: Statement[];
  edits: TextEdit[];
}
