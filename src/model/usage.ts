import type { Node } from "@babel/types";
import type { ArgumentPath, HardeningPolicy, TypeName } from "../schema/types.js";
import type { At, SourceFile } from "../syntax/parse.js";

export interface Argument {
  path: ArgumentPath;
  /** Whether it is taken from a validator's result. */
  validated: boolean;
}

export interface ArgumentUse extends Argument {
  at: At;
}

/** A key that the handler reads and the schema lacks. */
export interface UndeclaredKey extends ArgumentUse {
  /** The scalar type that all of the handler's `typeof` tests, defaults and method calls agree on. */
  type?: string;
  isMethod?: boolean;
  /** Whether it is read for telemetry or an audit trail. */
  isRecorded?: boolean;
  /** Set where all the arguments may be sent under it, as for `args.input ?? args`, which is then parsed or read. */
  wraps?: "parsed" | "read";
}

/** What a handler visibly accepts beyond its schema. A call that relies on any of it is a good call. */
export interface Leniency extends Required<Pick<HardeningPolicy, "aliases" | "extraTypes">> {
  undeclared: UndeclaredKey[];
}

/** The strings that an argument is compared with. */
export interface Comparison {
  path: ArgumentPath;
  values: string[];
  /** False where they are only special cases, as "me" and "all" are of a value that is otherwise passed on. */
  isOnlyCompared: boolean;
}

/** A switch, or a chain of `if` statements, that picks a branch by an argument. */
export interface Discriminant extends ArgumentUse {
  labels: string[];
  /** What becomes of a value that no branch names. */
  otherwise: "refused" | "last-branch" | "no-branch";
  /** Whether such a value gets past the branches, and is sure to end in an error or to match nothing. */
  isRefusedLater: boolean;
  /** Whether the handler holds the argument to a list, a validator or an earlier condition of its own. */
  isScreened: boolean;
  /** Whether the argument is also stored or handed to other code, so that the branches are only its special cases. */
  isAlsoData: boolean;
}

/** An argument that can be a string, or else a number or a boolean. */
export interface ScalarUnion {
  path: ArgumentPath;
  other: "number" | "boolean";
  /** What the handler takes it for, where its code shows that. */
  treatment?: "integer" | "number" | "truth";
  /** Whether the handler asks which of the types it has, or gives some strings a meaning of their own. */
  isToldApart: boolean;
  /** Whether the handler cannot tell `"007"` from `7`, since all that it does with the argument is convert it. */
  isOnlyConverted: boolean;
}

/**
 * Text that is read as syntax. `words` is a line that is split on spaces for a program, `option` a word that the
 * program reads as an option if it starts with a dash, and `code` the text of a program.
 */
export type InjectionKind = "sql" | "shell" | "remote-shell" | "words" | "option" | "code";

/** `url` is the path of a request's URL, and `host` all of it up to there. */
export type SinkKind = InjectionKind | "path" | "url" | "host";

export const SINK_NAMES: Record<SinkKind, string> = {
  path: "a file path",
  sql: "SQL",
  shell: "a shell command",
  "remote-shell": "a command for a remote shell",
  words: "a command that is split on spaces",
  option: "a command's arguments",
  code: "the text of a program",
  url: "a URL's path",
  host: "a URL's host",
};

/** An argument's text in a file's path or in a URL. */
export interface TextFlow extends ArgumentUse {
  textPath: ArgumentPath;
  /** The expression of a template that it stands in, where that is the argument and nothing else. */
  expression?: At;
  /** Where the handler tests it on the way, though not well enough. */
  weakCheck?: At;
  /** Set where the handler stops a path that climbs, and not an absolute one. */
  isAbsoluteOnly?: boolean;
  /** A test on the way that tells each harmful sample from a plain value, and is not seen to stop it. */
  doubt?: At;
  /** Whether a URL has no more than the root of an API before it. */
  isWholePath?: boolean;
}

/** A `pg` or `mysql2` call whose query is a template. The numbers count the template's expressions. */
export interface Query {
  at: At;
  driver: "pg" | "mysql2";
  /** Those that are a text argument and nothing else. */
  texts: number[];
  /** Those that hold the injected argument. */
  injected: number[];
}

/** An argument in a query or a command, with strings that would break out of its place there. */
export interface Injection extends ArgumentUse {
  kind: InjectionKind;
  /** The program that is run, where it is known. */
  program?: string;
  /** Set for a query that is not in SQL. */
  language?: string;
  /** The samples that are options of that program, and are known to do harm. */
  harmfulOptions?: string[];
  /** Of the string itself: for a list that is joined, that of its items. */
  textPath: ArgumentPath;
  samples: string[];
  /** As for a path. */
  doubt?: At;
  /** Whether it is the escaping in a branch for Windows that lets them through. */
  isOnWindows?: boolean;
  query?: Query;
}

/** A library's merge that is given the caller's JSON and nothing else, on every call. */
export interface MergeCall {
  at: At;
  /** Which of its arguments that is. */
  index: number;
  /** Whether the function, given an empty target and one source, gives a copy of the source. */
  copies: boolean;
  /** The functions between the handler and the call. */
  helpers: At[];
}

/** An argument whose keys are copied into another object. */
export interface Merge extends ArgumentUse {
  isDeep: boolean;
  call?: MergeCall;
}

/** An argument that chooses the object that is written to. */
export interface TargetKey extends ArgumentUse {
  /** Whether it is used as it was sent, so that a pattern on it settles the matter. */
  isVerbatim: boolean;
}

/** What a handler refuses by tests of its own, ahead of any use. */
export interface HandRefusals {
  /** Whether it refuses a top-level key that the schema lacks. */
  unknownKeys: boolean;
  /** Set where it refuses something, and not every wrong type: arguments whose type it is not seen to check. */
  untyped?: string[];
  /** Set in its place where the handler only branches on all such arguments, or looks them up. */
  onlyTested?: string[];
  /** Set where it tests the type of each argument: those for which it was not shown that a wrong one is always stopped. */
  unproven?: string[];
  /** Set where it refuses each argument of a wrong type: what else the schema says, that it is not seen to check. */
  unchecked?: string[];
  /** With that, the arguments of which the schema says more than was tried, such as the fields of an object. */
  untried?: string[];
  /** The numbers and booleans that reach a sink, and for which it refuses a text. */
  closedToText?: string[];
}

/** An argument with all that it holds, less the keys that a rest pattern or a later property took out. */
export interface ArgumentPart {
  path: ArgumentPath;
  without: string[];
}

/** What is encoded or made a number somewhere, and what goes somewhere as it is. */
export interface Encoding {
  encoded: ArgumentPart[];
  raw: ArgumentPart[];
}

/** How a handler uses a tool's arguments. */
export interface Usage {
  /** The functions that a call enters, in order. */
  functions: At[];
  /** The files in which something is done with the arguments. */
  files: SourceFile[];
  /** Whether a limit stopped the analysis, so that there may be more than is said here. */
  isCutShort: boolean;
  /** Whether that was ahead of any use of an argument, so that a check may still follow. */
  isCutAheadOfUse: boolean;
  /** The generated guard that a call meets first, whether or not that protects it. */
  guard?: At;
  /** The calls of validators. `isCounted` tells those of the tool's own `validation`. */
  checks: (ArgumentUse & { isCounted: boolean })[];
  /** Where that validator is called, or handed to a helper. */
  validatorUses: Node[];
  /** Why a tool with no validator has no use of its own for a bad value, if it has none. */
  harmless?: "no-arguments" | "handed-on" | "read" | "unused";
  /** Whether the handler does no more with its arguments than to branch on them or look them up. */
  isOnlyTested: boolean;
  refusedByHand: HandRefusals;
  /** Where all of the arguments pass out of sight ahead of any use, in a tool with no validator. */
  lostAt?: At;
  /** The first read of each argument. */
  reads: ArgumentUse[];
  /** Every expression that reads one. */
  readers: ReadonlySet<Node>;
  /** The objects of which a key is read that only running would tell, as in `args[process.env.KEY]`. */
  computedReads: ArgumentUse[];
  /** The calls that hand an argument, whole or as a copy, to code that cannot be followed. */
  escapes: ArgumentUse[];
  /** The parts of a validator's result that are handed on, returned or gone through with all of their keys. */
  parsedWholes: ArgumentPath[];
  /** The top-level fields without which every call fails. */
  needed: string[];
  /** The top-level fields that are sure to go unused. */
  unused: string[];
  leniency: Leniency;
  /** Those that are held to a form of the handler's own: a whole pattern, a number or a library's test. */
  formTested: ArgumentPath[];
  parsedAsJson: ArgumentPath[];
  /** Those that are given to `Math.min` or `Math.max`, with the bound that this sets. */
  clamped: { path: ArgumentPath; bound: "minimum" | "maximum" }[];
  /** The types that the handler has a branch for, whether or not the schema allows them. */
  handledTypes: { path: ArgumentPath; type: TypeName }[];
  comparisons: Comparison[];
  discriminants: Discriminant[];
  unions: ScalarUnion[];
  /** The text that reaches the file system, a database, a program or a URL. */
  sinks: { kind: SinkKind; path: ArgumentPath }[];
  /** The declared arguments that reach the file system with no containment check, each at its first such call. */
  filePaths: TextFlow[];
  /** The same for the path of a request's URL, and for its host. */
  urlPaths: TextFlow[];
  hosts: TextFlow[];
  encoding: Encoding;
  injections: Injection[];
  /** The sinks ahead of which an argument's checks took too long to try. */
  untried: ArgumentUse[];
  merges: Merge[];
  targetKeys: TargetKey[];
}
