import type * as t from "@babel/types";
import { valueOfBinding, variablesInSight } from "../../interpret/in-sight.js";
import type { MadeName } from "../../model/enforcement.js";
import { isCall } from "../../syntax/ast.js";
import { hasHoles, withoutHoles } from "../../interpret/holes.js";
import { evaluate } from "../../interpret/expressions.js";
import type { Machine } from "../../interpret/machine.js";
import type { Scope } from "../../interpret/scope.js";
import { textOf, type At } from "../../syntax/parse.js";
import { is, ownValue, type Value } from "../../interpret/values.js";
import { walk } from "../../syntax/walk.js";
import type { Route } from "./routing.js";
import type { Served } from "./served.js";
import { viewAt } from "./view.js";

export const isMadeName = (name: Value): boolean => typeof name !== "string" || hasHoles(name);

function expressionsAt({ file, node }: At): At[] {
  const nodes: (t.Node | null | undefined)[] =
    node.type === "SwitchStatement"
      ? node.cases.map(({ test }) => test)
      : node.type === "BinaryExpression"
        ? [node.left, node.right]
        : [node.type === "ObjectProperty" ? node.value : undefined];
  return nodes.flatMap((one) => (one ? [{ file, node: one }] : []));
}

/** Whether an expression means the same at the guard, and reads nothing of the request. */
function isUsable(m: Machine, scope: Scope, { node }: At): boolean {
  let usable = true;
  walk(node, (inner) => {
    const binding = inner.type === "Identifier" ? scope.find(inner.name) : undefined;
    if ((binding && !m.predatesRequest(binding)) || inner.type === "AwaitExpression") usable = false;
    if (isCall(inner) && inner.callee.type !== "Identifier") usable = false;
  });
  return usable;
}

/** Finds, for each name that is made at run time, an expression at the guard that makes it. */
export function findMadeNames(m: Machine, served: Served[], routes: Route[], at: At): Map<Served, MadeName> {
  const made = new Map<Served, MadeName>();
  const [first] = served;
  if (!first) return made;
  const places = [...new Set([...routes.map(({ event }) => event.at), ...served.map(({ listed }) => listed.at)])];
  const look = (scope: Scope): Map<Value, string> => {
    const codes = new Map<Value, string>();
    for (const { name, binding } of variablesInSight(scope)) {
      const value = m.predatesRequest(binding) && valueOfBinding(binding);
      if (is(value, "object")) codes.set(ownValue(value, "name"), `${name}.name`);
    }
    for (const expression of places.flatMap(expressionsAt).reverse()) {
      if (isUsable(m, scope, expression)) codes.set(evaluate(m, scope, expression.node), textOf(expression));
    }
    return codes;
  };
  const codes = viewAt(m, first.dispatcher, first.call.name, at, { look })?.extra;
  for (const one of served) {
    const code = codes?.get(one.listed.nameValue);
    const key = withoutHoles(one.listed.name).replace(/^[\W_]+|[\W_]+$/g, "") || one.tool.name;
    if (code) made.set(one, { code, key });
  }
  return made;
}
