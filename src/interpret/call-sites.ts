import type * as t from "@babel/types";
import { isMember, lastName, unwrap, type Call } from "../syntax/ast.js";
import { choice, is, isTainted, MISSING, opaque, optionsOf, present, settled, unknown, type Value } from "./values.js";
import { requestSchemaName } from "../syntax/vendored.js";
import { COMPILER_HELPERS } from "./builtins/compiler-helpers.js";
import { invoke, invokeAny } from "./calls.js";
import { callSuper, construct, superOf } from "./classes.js";
import { isThrown } from "./exceptions.js";
import { evaluate, evaluateList } from "./expressions.js";
import { unlikeReceivers } from "./likeness.js";
import { atOf, type Machine } from "./machine.js";
import type { Invocation } from "./frames.js";
import { getMember, memberOf } from "./members.js";
import { followsHandler } from "./writes.js";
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
  for (const receiver of unlikeReceivers(m, options, method)) {
    if (isAbsent(receiver)) continue;
    // A method of an argument is not one of its fields.
    const callee = is(receiver, "input") ? memberOf(at, receiver, key) : getMember(m, at, receiver, key);
    targets.push({ callee, receiver: isSuper ? scope.activation.self : receiver, method, mayLackReceiver });
  }
  return targets;
}

const evaluateArguments = (m: Machine, scope: Scope, node: Call | t.NewExpression): Value[] =>
  evaluateList(m, scope, node.arguments).map(present);

const addsToList = ({ receiver, method }: Target): boolean =>
  is(receiver, "array") && (method === "push" || method === "unshift");

/** A bundler numbers the copies of a helper, as in `__assign$2`. */
const unnumbered = (name = ""): string => name.replace(/\$?\d+$/, "");

function run(m: Machine, node: t.Node, calls: Invocation[]): Value {
  if (node.type === "NewExpression") return choice(calls.map((call) => construct(m, call)));
  return calls.length === 1 ? invoke(m, calls[0] as Invocation) : invokeAny(m, calls);
}

const mayBeSkipped = (target: Target): boolean => target.mayLackReceiver || optionsOf(target.callee).some(isAbsent);

/** `tool.getSchema?.()` is undefined where there is no such method. */
function orSkipped(value: Value, targets: Target[]): Value {
  if (targets.every(({ callee }) => optionsOf(callee).every(isAbsent))) return undefined;
  return targets.some(mayBeSkipped) ? choice([value, undefined]) : value;
}

export function evaluateCall(m: Machine, scope: Scope, node: Call | t.NewExpression): Value {
  const at = atOf(scope, node);
  const { callee: written } = node;
  if (written.type === "Super") return callSuper(m, scope, at, evaluateArguments(m, scope, node));
  if (written.type === "Import") {
    const args = evaluateArguments(m, scope, node);
    if (isTainted(args[0]))
      m.emit(at, { kind: "call", callee: unknown(at), method: "import", receiver: undefined, args });
    return { kind: "promise", value: importAtRunTime(m, at, args[0]) };
  }
  const schemaName = requestSchemaName(node);
  if (schemaName) return opaque(at, { op: "global" }, schemaName);
  const helper = COMPILER_HELPERS.get(unnumbered(lastName(written)));
  if (helper) return helper(m, at, evaluateArguments(m, scope, node));

  const isOptional = node.type === "OptionalCallExpression";
  const targets = targetsOf(m, scope, written);
  if (targets.length === 0 && isOptional) return undefined;
  if (targets.length === 0) targets.push({ callee: unknown(at), receiver: undefined, method: lastName(written) });
  // In `errors.push(...more)`, an item that may be absent stays so.
  const args = targets.every(addsToList) ? evaluateList(m, scope, node.arguments) : evaluateArguments(m, scope, node);
  const calls: Invocation[] = [];
  for (const { callee, receiver, method } of targets) calls.push({ callee, receiver, args, method, at });
  if (!m.watched.has(node)) {
    const value = run(m, node, calls);
    if (isOptional && node.optional && !followsHandler(m)) return orSkipped(value, targets);
    // `schema?.parse(args)` throws only if there is a schema.
    return isOptional && isThrown(settled(value)) && targets.some(mayBeSkipped) ? choice([value, undefined]) : value;
  }

  const call = calls.find(({ receiver }) => is(receiver, "object")) ?? (calls[0] as Invocation);
  const value = m.watched.get(node)?.(call)
    ? opaque(at, { op: "call", callee: call.callee, args })
    : run(m, node, calls);
  if (!m.request) m.capture({ at, scope, value, call });
  return value;
}
