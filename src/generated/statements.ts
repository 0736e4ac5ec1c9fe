import type { Comment, File, Node, Statement } from "@babel/types";
import { boundNames } from "../syntax/ast.js";
import { isChain } from "../syntax/chains.js";
import { importedModuleOf } from "../syntax/imports.js";
import { endOf, startOf } from "../syntax/parse.js";
import { shapeOf, type Shape } from "./shape.js";
import { parseStamp, type Stamp } from "./stamp.js";

/** A top-level statement of a file that holds generated code. */
export class TopLevel {
  readonly names: string[];
  readonly stamp: Stamp | undefined;
  /** Where its stamp starts, or the statement itself where it has none. */
  readonly start: number;
  readonly end: number;
  /** The comments from its stamp to its end. */
  readonly comments: Comment[];
  /** The comments between the previous statement and `start`. */
  readonly preface: Comment[];
  private knownShape: Shape | undefined;

  constructor(
    readonly node: Statement,
    /** The comments from the end of the previous statement to the end of this one. */
    nearby: Comment[],
  ) {
    let parsed: Stamp | undefined;
    const stamp = nearby.findLast(
      (comment) => startOf(comment) < startOf(node) && (parsed = parseStamp(comment.value)),
    );
    this.names = namesOf(this.declaration);
    this.stamp = parsed;
    this.start = startOf(stamp ?? node);
    this.end = endOf(node);
    this.comments = nearby.filter((comment) => startOf(comment) > this.start);
    this.preface = nearby.filter((comment) => startOf(comment) < this.start);
  }

  get name(): string {
    return this.names[0] ?? "";
  }

  get declaration(): Node {
    return (this.node.type === "ExportNamedDeclaration" && this.node.declaration) || this.node;
  }

  get shape(): Shape {
    return (this.knownShape ??= shapeOf(this.node));
  }

  get isImport(): boolean {
    return importedModuleOf(this.node) !== undefined;
  }

  /** Whether the user wrote it or changed it. */
  get isUsers(): boolean {
    return this.stamp?.output === undefined || this.stamp.output !== this.shape.output;
  }
}

export const COMMONJS_EXPORTS = "module.exports";

export function topLevelsOf(ast: File): TopLevel[] {
  const comments = ast.comments ?? [];
  let next = 0;
  return ast.program.body.map((node) => {
    const first = next;
    while (next < comments.length && startOf(comments[next] as Comment) < endOf(node)) next++;
    return new TopLevel(node, comments.slice(first, next));
  });
}

export function byName(statements: readonly TopLevel[]): Map<string, TopLevel> {
  return new Map(statements.flatMap((statement) => statement.names.map((name) => [name, statement])));
}

function namesOf(node: Node): string[] {
  if (node.type === "ImportDeclaration") return node.specifiers.flatMap(boundNames);
  if (node.type === "TSExportAssignment") return [COMMONJS_EXPORTS];
  if (node.type !== "ExpressionStatement") return boundNames(("id" in node && node.id) || node);
  const target = node.expression.type === "AssignmentExpression" ? node.expression.left : undefined;
  return target && isChain(target, ["module", "exports"]) ? [COMMONJS_EXPORTS] : [];
}
