import type * as t from "@babel/types";
import { isMember, lastName, unwrap, type Call } from "../syntax/ast.js";
import { choice, is, MISSING, opaque, optionsOf, present, settled, unknown, type Value } from "./values.js";
import { requestSchemaName } from "../syntax/vendored.js";
import { COMPILER_HELPERS } from "./builtins/compiler-helpers.js";
import { invoke, invokeAny } from "./calls.js";
import { callSuper, construct, superOf } from "./classes.js";
import { isThrown } from "./exceptions.js";
import { evaluate, evaluateList } from "./expressions.js";
import { unlikeReceivers } from "./likeness.js";
import { atOf, type Invocation, type Machine } from "./machine.js";
import { getMember, memberOf } from "./members.js";
import { importAtRunTime } from "./modules.js";
import { keyOf } from "./patterns.js";
import type { Scope } from "./scope.js";

interface Target extends Pick<Invocation, "callee" | "receiver" | "method"> {
  /** Whether the object that it is a method of may be absent. */
  mayLackReceiver?: boolean;
}

const isAbsent = (value: Value): boolean => value === undefined || value === null || value === MISSING;

/** The functions that a callee expression may be, each with its `this`. */
function targetsOf(m: Machine, scope: Scope, expression: t.Node): Target[] {
  const node = unwrap(expression);
  if (!isMember(node)) return [{ callee: evaluate(m, scope, node), receiver: undefined, method: lastName(node) }];
  const at = atOf(scope, node);
  const isSuper = node.object.type === "Super";
  const object = isSuper ? superOf(m, scope, at) : evaluate(m, scope, node.object);
  const key = keyOf(m, scope, node.property, node.computed);
  const method = typeof key === "string" ? key : undefined;
  const options = optionsOf(object);
  const mayLackReceiver = options.some(isAbsent);
  const targets: Target[] = [];
  for (const receiver of unlikeReceivers(options, method)) {
    if (isAbsent(receiver)) continue;
    // A method of an argument is not one of its fields.
    const callee = is(receiver, "input") ? memberOf(at, receiver, key) : getMember(m, at, receiver, key);
    targets.push({ callee, receiver: isSuper ? scope.activation.self : receiver, method, mayLackReceiver });
  }
  return targets;
}

export function evaluateCall(m: Machine, scope: Scope, node: Call | t.NewExpression): Value {
  const at = atOf(scope, node);
  const evaluateArguments = (): Value[] => evaluateList(m, scope, node.arguments).map(present);
  if (node.callee.type === "Super") return callSuper(m, scope, at, evaluateArguments());
  if (node.callee.type === "Import") {
    const [specifier] = evaluateArguments();
    return { kind: "promise", value: importAtRunTime(m, at, specifier) };
  }
  const schemaName = requestSchemaName(node);
  if (schemaName) return opaque(at, { op: "global" }, schemaName);
  const helper = COMPILER_HELPERS.get(lastName(node.callee)?.replace(/\$?\d+$/, "") ?? "");
  if (helper) return helper(m, at, evaluateArguments());

  const targets = targetsOf(m, scope, node.callee);
  if (targets.length === 0 && node.type === "OptionalCallExpression") return undefined;
  if (targets.length === 0) targets.push({ callee: unknown(at), receiver: undefined, method: lastName(node.callee) });
  const args = evaluateArguments();
  const calls = targets.map(({ callee, receiver, method }): Invocation => ({ callee, receiver, method, args, at }));
  const run = (): Value => {
    if (node.type === "NewExpression") return choice(calls.map((call) => construct(m, call)));
    return calls.length === 1 ? invoke(m, calls[0] as Invocation) : invokeAny(m, calls);
  };
  if (!m.watched.has(node)) {
    const value = run();
    // `schema?.parse(args)` throws only if there is a schema.
    const mayBeSkipped = (target: Target): boolean => target.mayLackReceiver || optionsOf(target.callee).some(isAbsent);
    const isSpared = node.type === "OptionalCallExpression" && isThrown(settled(value)) && targets.some(mayBeSkipped);
    return isSpared ? choice([value, undefined]) : value;
  }

  const call = calls.find(({ receiver }) => is(receiver, "object")) ?? (calls[0] as Invocation);
  const value = m.watched.get(node)?.(call) ? opaque(at, { op: "call", callee: call.callee, args }) : run();
  if (!m.request) m.capture({ at, scope, value, call });
  return value;
}
