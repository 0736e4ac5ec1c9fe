import type * as t from "@babel/types";
import { ancestorsOf, isCall, isMember, lastName, propertyNamed, unwrap } from "../../syntax/ast.js";
import { evaluate } from "../../interpret/expressions.js";
import type { Machine } from "../../interpret/machine.js";
import { STATEMENT_STEPS } from "../../interpret/modules.js";
import type { Scope } from "../../interpret/scope.js";
import { trace } from "../../interpret/trace.js";
import type { At } from "../../syntax/parse.js";
import type { Value } from "../../interpret/values.js";
import type { Registration } from "./registration.js";
import { kindOf } from "./schema-kind.js";

/** What an expression is worth, with the program's state left as it was. */
export const valueIn = (m: Machine, scope: Scope, at: At): Value =>
  trace(m, { at, steps: STATEMENT_STEPS }, () => evaluate(m, scope, at.node)).result;

function assignedTo(node: t.Node | undefined, isTool: (object: t.Node) => boolean): t.Node | undefined {
  if (node?.type !== "AssignmentExpression" || !isMember(node.left)) return undefined;
  return lastName(node.left) === "inputSchema" && isTool(unwrap(node.left.object)) ? node.right : undefined;
}

function assignedExpression({ at }: Registration): t.Node | undefined {
  const [parent, grandparent, block] = ancestorsOf(at)
    .filter((node) => unwrap(node) === node)
    .reverse();
  if (parent && isCall(parent) && lastName(parent.callee) === "assign") {
    const [target, source] = parent.arguments;
    const property = target === at.node && source?.type === "ObjectExpression" && propertyNamed(source, "inputSchema");
    return property && property.type === "ObjectProperty" ? property.value : undefined;
  }
  if (parent?.type !== "VariableDeclarator") return assignedTo(grandparent, (object) => object === at.node);
  const isVariable = (object: t.Node): boolean => object.type === "Identifier" && object.name === lastName(parent.id);
  return (block?.type === "BlockStatement" || block?.type === "Program" ? block.body : [])
    .map((node) => (node.type === "ExpressionStatement" ? assignedTo(node.expression, isVariable) : undefined))
    .findLast(Boolean);
}

/** The registration with the schema that is afterwards set as the tool's `inputSchema`, which the SDK then uses. */
export function withAssignedSchema(m: Machine, registration: Registration): Registration {
  const node = assignedExpression(registration);
  if (!node) return registration;
  const schemaAt = { file: registration.at.file, node };
  const schema = valueIn(m, registration.capture.scope, schemaAt);
  return { ...registration, schema, schemaAt, kind: kindOf(schema), isAssigned: true };
}
