import type { ArrayExpression, Node } from "@babel/types";
import { shapeOf, stringValueOf } from "./shape.js";
import type { TopLevel } from "./statements.js";
import { capitalised } from "../schema/wording.js";

/** One `[key, schema]` pair of the table of tools. */
export interface Row {
  key: string;
  node: Node;
  value: Node;
  /** The declaration that the value names or builds on. */
  schema: TopLevel | undefined;
  /** Whether the row is as it was generated. */
  isGenerated: boolean;
  /** Whether it names a declaration that is gone. */
  isDangling: boolean;
}

export function schemaNameFor(key: string): string {
  const words = key.split(/[^A-Za-z\d]+/).map(capitalised);
  return `${words.join("").replace(/^(?![A-Z])/, "Tool")}Schema`;
}

/** The list of pairs in `const toolSchemas = new Map([…])`. */
export function listOf(table: TopLevel | undefined): ArrayExpression | undefined {
  const declaration = table?.declaration;
  const init = declaration?.type === "VariableDeclaration" ? declaration.declarations[0]?.init : undefined;
  const list = init?.type === "NewExpression" ? init.arguments[0] : undefined;
  return list?.type === "ArrayExpression" ? list : undefined;
}

export function rowsOf(table: TopLevel | undefined, declared: ReadonlyMap<string, TopLevel>): Row[] {
  const rows = (listOf(table)?.elements ?? []).flatMap((node): Row[] => {
    if (node?.type !== "ArrayExpression") return [];
    const [first, value] = node.elements;
    const key = stringValueOf(first);
    if (key === undefined || !value) return [];
    const isName = value.type === "Identifier";
    const schema = isName
      ? declared.get(value.name)
      : [...shapeOf(value).uses].map((name) => declared.get(name)).find((used) => used?.stamp?.role === "schema");
    return [{ key, node, value, schema, isGenerated: false, isDangling: isName && !schema }];
  });

  const owners = new Map<TopLevel, Row>();
  for (const row of rows) {
    if (row.schema?.stamp?.role !== "schema" || row.value.type !== "Identifier") continue;
    if (row.schema.stamp.aliases?.includes(row.key)) row.isGenerated = true;
    else if (!owners.has(row.schema) && row.schema.name.replace(/\d+$/, "") === schemaNameFor(row.key)) {
      owners.set(row.schema, row);
      row.isGenerated = true;
    }
  }
  return rows;
}
