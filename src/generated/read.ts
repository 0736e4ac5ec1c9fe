import type { File, Node } from "@babel/types";
import { startOf } from "../syntax/parse.js";
import { TABLE } from "./guard-code.js";
import { usualName } from "./helpers/catalogue.js";
import { importedHelpers } from "./helpers/imports.js";
import { helpersIn } from "./helpers/read.js";
import { FORMAT, GUARD_STAMP, formatOf } from "./stamp.js";
import type { TopLevel } from "./statements.js";
import { rowsOf, type Row } from "./table.js";

export interface TableEntry {
  /** The fingerprint of the schema that it was generated from. Undefined where the user wrote it. */
  source: string | undefined;
  /** Whether the user wrote or changed its schema or its row in the table. Telling takes a pass over the code. */
  isEdited(): boolean;
  without: string[];
}

export interface GuardFunction {
  name: string;
  /** Whether it takes the arguments as a value or as JSON text. */
  takes: "value" | "json";
  /** Whether it has the parameter for names made at run time. */
  takesNames: boolean;
  /** The offset of its FunctionDeclaration. */
  start: number;
}

export interface GuardState {
  format: number;
  /** Whether a later toolstrict wrote it. It must not be touched, and `tools` is empty. */
  isNewer: boolean;
  functions: GuardFunction[];
  tools: Map<string, TableEntry>;
}

/** A file with generated code in it, taken apart. */
export interface GuardFile {
  statements: TopLevel[];
  declared: Map<string, TopLevel>;
  guards: TopLevel[];
  table: TopLevel | undefined;
  rows: Row[];
  format: number;
  /** Whether the user wrote or changed a statement. Unlike its own `isUsers`, this knows imports and helpers. */
  isChanged(statement: TopLevel): boolean;
  /** The name that a helper has in the file, or is to get. */
  helperName(helper: string): string;
}

const GUARD_NAME = /^parseTool(?:Input|Json)\d*$/;
const BETWEEN_STAMP_AND_FUNCTION = /^[^\n]*\n\s*(?:(?:\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/[^\n]*\n)\s*)*(?:export\s+)?$/;

/** A quick test of whether `text` may hold generated code. */
export function hasGuard(text: string): boolean {
  return text.includes(GUARD_STAMP) || formatOf(text) !== undefined;
}

/** Whether `node`, a node of the file with this `text`, declares `parseToolInput` or `parseToolJson`. */
export function isGuardFunction(node: Node, text: string): boolean {
  if (node.type !== "FunctionDeclaration" || !hasGuard(text)) return false;
  const stamp = text.lastIndexOf(GUARD_STAMP, startOf(node));
  if (stamp >= 0 && BETWEEN_STAMP_AND_FUNCTION.test(text.slice(stamp, startOf(node)))) return true;
  return (
    GUARD_NAME.test(node.id?.name ?? "") && /\btoolSchemas\d*\.get\(/.test(text.slice(startOf(node), node.end ?? 0))
  );
}

export function dissect(text: string, ast: File): GuardFile {
  const { statements, declared, helpers, nameOf } = helpersIn(ast);
  const guards = statements.filter((statement) => isGuardFunction(statement.declaration, text));
  const tableName = guards.flatMap(({ shape }) => [...shape.uses]).find((name) => usualName(name) === TABLE);
  const table = statements.find((statement) => statement.stamp?.role === "table") ?? declared.get(tableName ?? TABLE);
  const imported = importedHelpers(ast)?.node;
  const isChanged = (one: TopLevel): boolean =>
    helpers.has(one) ? helpers.get(one) === "edited" : one.isUsers && !one.isImport && one.node !== imported;
  const format = (ast.comments ?? []).map((comment) => formatOf(`//${comment.value}`)).find(Boolean) ?? FORMAT;
  return { statements, declared, guards, table, rows: rowsOf(table, declared), format, isChanged, helperName: nameOf };
}

export function readGuard(text: string, ast: File): GuardState | undefined {
  if (!hasGuard(text)) return undefined;
  const { guards, rows, format } = dissect(text, ast);
  const isNewer = format > FORMAT;
  if (guards.length === 0 && !isNewer) return undefined;
  const tools = (isNewer ? [] : rows).filter((row) => !row.isDangling).map((row) => [row.key, entryOf(row)] as const);
  return { format, isNewer, functions: guards.map(guardFunctionOf), tools: new Map(tools) };
}

export function entryOf({ schema, isGenerated }: Row): TableEntry {
  const stamp = schema?.stamp?.role === "schema" ? schema.stamp : undefined;
  return {
    source: stamp?.source,
    isEdited: () => !isGenerated || !schema || schema.isUsers,
    without: stamp?.without ?? [],
  };
}

export function guardFunctionOf({ name, declaration }: TopLevel): GuardFunction {
  return {
    name,
    takes: /json/i.test(name) ? "json" : "value",
    takesNames: declaration.type === "FunctionDeclaration" && declaration.params.length > 2,
    start: startOf(declaration),
  };
}
