import type { Node } from "@babel/types";
import { evaluate } from "../../interpret/expressions.js";
import type { Machine } from "../../interpret/machine.js";
import { loadModule, STATEMENT_STEPS } from "../../interpret/modules.js";
import { trace } from "../../interpret/trace.js";
import { optionsOf, settled, type Value } from "../../interpret/values.js";
import type { Server } from "../../model/server.js";
import { ancestorsOf, unwrap } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { bindingOf } from "../../syntax/scope.js";

/** A server, with the nodes that the interpreter's values for it point to: its `new`, its classes, a parameter. */
export interface Found {
  server: Server;
  origins: Node[];
}

export const found = (at: At, more: Partial<Server> = {}, origins = [at.node]): Found => ({
  server: { at, target: "expression", isOfDependency: false, ...more },
  origins,
});

/** What a variable that is declared with a value stands for. Any other expression stands for itself. */
export function definitionOf({ file, node: expression }: At): At {
  const node = unwrap(expression);
  const [declaration] = (node.type === "Identifier" && bindingOf({ file, node }, node.name)?.declarations) || [];
  if (declaration?.type === "FunctionDeclaration") return { file, node: declaration };
  const isPlain = declaration?.type === "VariableDeclarator" && declaration.id.type === "Identifier";
  return { file, node: isPlain && declaration.init ? unwrap(declaration.init) : node };
}

/** What an expression may be worth among the variables of the nearest function that ran, after `use` if that is given. */
export function valuesOf(m: Machine, at: At, use = (value: Value): Value => value): Value[] {
  loadModule(m, at.file.path);
  const scope = ancestorsOf(at)
    .map((node) => m.activations.get(node))
    .findLast(Boolean);
  if (!scope) return [];
  return optionsOf(settled(trace(m, { at, steps: STATEMENT_STEPS }, () => use(evaluate(m, scope, at.node))).result));
}
