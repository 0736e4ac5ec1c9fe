import type { Comment, File, Node, Statement } from "@babel/types";
import { sourceOf } from "../syntax/imports.js";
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
    this.end = node.end ?? 0;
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
    return sourceOf(this.node) !== undefined;
  }

  /** Whether the user wrote it or changed it. */
  get isUsers(): boolean {
    return this.stamp?.output === undefined || this.stamp.output !== this.shape.output;
  }
}

export const COMMONJS_EXPORTS = "module.exports";

export function statementsOf(ast: File): TopLevel[] {
  const comments = ast.comments ?? [];
  let next = 0;
  return ast.program.body.map((node) => {
    const first = next;
    while (next < comments.length && startOf(comments[next]) < (node.end ?? 0)) next++;
    return new TopLevel(node, comments.slice(first, next));
  });
}

export function byName(statements: readonly TopLevel[]): Map<string, TopLevel> {
  return new Map(statements.flatMap((statement) => statement.names.map((name) => [name, statement])));
}

export function startOf(node: Node | Comment | undefined): number {
  return node?.start ?? 0;
}

/** `start` and all that it leads to. */
export function closure<T>(start: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const found = new Set(start);
  for (const item of found) for (const other of next(item)) found.add(other);
  return found;
}

function namesOf(node: Node | null): string[] {
  switch (node?.type) {
    case undefined:
      return [];
    case "Identifier":
      return [node.name];
    case "VariableDeclaration":
      return node.declarations.flatMap((declarator) => namesOf(declarator.id));
    case "ImportDeclaration":
      return node.specifiers.map((specifier) => specifier.local.name);
    case "ObjectPattern":
      return node.properties.flatMap((property) =>
        namesOf(property.type === "RestElement" ? property.argument : property.value),
      );
    case "ArrayPattern":
      return node.elements.flatMap(namesOf);
    case "AssignmentPattern":
      return namesOf(node.left);
    case "TSExportAssignment":
      return [COMMONJS_EXPORTS];
    case "ExpressionStatement": {
      const target = node.expression.type === "AssignmentExpression" ? node.expression.left : undefined;
      const path = target?.type === "MemberExpression" ? [target.object, target.property].flatMap(namesOf) : [];
      return path.join(".") === COMMONJS_EXPORTS ? [COMMONJS_EXPORTS] : [];
    }
    default:
      return "id" in node! && node.id ? namesOf(node.id) : [];
  }
}
