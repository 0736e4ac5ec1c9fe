import type * as t from "@babel/types";
import { closure as reachableFrom } from "../schema/collections.js";
import { boundNames, unwrap } from "../syntax/ast.js";
import type { At } from "../syntax/parse.js";
import { heldIn, SERIALISES } from "./provenance.js";
import {
  choice,
  hasProps,
  is,
  isPrimitive,
  isTainted,
  isVague,
  maybe,
  opaque,
  optionsOf,
  ownValue,
  unknown,
  type FunctionValue,
  type Opaque,
  type Value,
} from "./values.js";
import { callBuiltin } from "./builtins/index.js";
import { thrownAt } from "./exceptions.js";
import { evaluate } from "./expressions.js";
import { atOf, type Machine } from "./machine.js";
import type { Frame, Invocation } from "./frames.js";
import { followsHandler, setProperty } from "./writes.js";
import { bind } from "./patterns.js";
import { callFunction, carriesInput } from "./pruning.js";
import { Scope } from "./scope.js";
import { executeBlock } from "./statements.js";
import { declare } from "./variables.js";

export const DEEPEST_STACK = 120;
/** How far into the body of a request an argument is looked for. */
const DEEPEST_BODY = 9;
const MOST_UNRUN_CLOSURES = 100;
const DEEPEST_RECURSION = 40;
const DEEPEST_DESCENT = 6;
/** Recursion on unknown values would never end, and a second round shows all that further ones would. */
const DEEPEST_VAGUE_RECURSION = 2;

export function createClosure(m: Machine, scope: Scope, node: t.Function | t.Class): FunctionValue {
  const closure: FunctionValue = {
    kind: "function",
    born: m.clock,
    at: atOf(scope, node),
    props: new Map(),
    spreads: [],
    scope,
    isGetter: "kind" in node && node.kind === "get",
  };
  if (!m.request) noteClosure(m, closure);
  return closure;
}

function noteClosure(m: Machine, closure: FunctionValue): void {
  const { node } = closure.at;
  const previous = m.closures.get(node);
  m.closures.set(node, closure);
  if (!previous || m.activations.has(node)) return;
  const earlier = m.unrunClosures.get(node) ?? [];
  if (earlier.length < MOST_UNRUN_CLOSURES) m.unrunClosures.set(node, [...earlier, previous]);
}

/** Whether a recursive call goes down into known data, as a walk over a tree of tools does, and so will end. */
function descends(m: Machine, caller: Frame, args: Value[]): boolean {
  if (followsHandler(m) || args.some(isVague)) return false;
  return args.some((arg, index) => {
    const whole = caller.args?.[index];
    const isData = is(arg, "array") || (is(arg, "object") && !arg.proto);
    return isData && arg !== whole && heldIn(whole).includes(arg) && !heldIn(arg).includes(whole);
  });
}

function isRunaway(m: Machine, callee: FunctionValue, args: Value[]): boolean {
  let rounds = 0;
  let latest: Frame | undefined;
  let earliest: Frame | undefined;
  for (let frame: Frame | undefined = m.frame; frame; frame = frame.parent) {
    if (frame.callee?.at.node !== callee.at.node || frame.callee.scope !== callee.scope) continue;
    rounds++;
    latest ??= frame;
    earliest = frame;
  }
  if (m.frame.depth >= DEEPEST_STACK) m.noteLimit(0);
  else if (!earliest) return false;
  else m.noteLimit(earliest.born);
  const blindRounds = (): number => (args.some((arg) => carriesInput(m, arg)) ? DEEPEST_VAGUE_RECURSION : 1);
  const isBlind = latest !== undefined && (latest.since !== m.since || args.some((arg) => m.mayBeAnything(arg)));
  const isEndless = isBlind && !(rounds < DEEPEST_DESCENT && descends(m, latest as Frame, args));
  return m.frame.depth >= DEEPEST_STACK || rounds >= (isEndless ? blindRounds() : DEEPEST_RECURSION);
}

function bindParameters(m: Machine, scope: Scope, node: t.Function, args: Value[]): void {
  let index = 0;
  for (const parameter of node.params) {
    if (parameter.type === "Identifier" && parameter.name === "this") continue;
    if (parameter.type === "RestElement") {
      bind(m, scope, parameter.argument, m.array(atOf(scope, parameter), args.slice(index)), "let");
    } else bind(m, scope, parameter, args[index++], "let");
    const { self } = scope.activation;
    if (parameter.type !== "TSParameterProperty" || !hasProps(self)) continue;
    for (const name of boundNames(parameter)) setProperty(m, self, name, scope.find(name)?.value);
  }
}

function onlyReturnsVariable({ body }: t.Function): boolean {
  const [first] = body.type === "BlockStatement" ? body.body : [];
  return unwrap((first?.type === "ReturnStatement" && first.argument) || body).type === "Identifier";
}

/** Runs the body of one of the user's functions. */
export function enter(m: Machine, callee: FunctionValue, self: Value, args: Value[], site: At): Value {
  const { node, file } = callee.at;
  if (node.type === "ClassDeclaration" || node.type === "ClassExpression") return unknown(site);
  if (isRunaway(m, callee, args)) return opaque(site, { op: "call", callee, args });

  const { frame: parent, since } = m;
  const frame: Frame = {
    callee,
    args,
    site,
    parent,
    depth: parent.depth + 1,
    since,
    born: m.clock,
    returns: [],
    targets: [],
    exits: 0,
  };
  const activation = node.type === "ArrowFunctionExpression" ? callee.scope.activation : { self, args, callee };
  const scope = new Scope(file, callee.scope, activation, true);
  if (!m.request) m.activations.set(node, scope);
  m.frame = frame;
  // A generator is run to its end at once, and is worth the list of what it yields.
  if (node.generator && !m.asyncBodies.has(node)) frame.yielded = m.array(site, []);
  if (node.type === "FunctionExpression" && node.id) declare(m, scope, node.id.name, callee);
  bindParameters(m, scope, node, args);

  if (node.body.type !== "BlockStatement") {
    const forced = m.request?.hooks.statement?.(node.body as t.Node as t.Statement, scope);
    frame.returns.push(forced ? forced.value : m.untilAbort(() => evaluate(m, scope, node.body)));
  } else if (executeBlock(m, scope, node.body.body)) frame.returns.push(undefined);
  m.frame = parent;
  m.since = since;

  if (frame.yielded) return frame.yielded;
  const value = frame.returns.length > 0 ? choice(frame.returns) : thrownAt(site);
  const result: Value = node.async ? { kind: "promise", value } : value;
  if (!m.request && args.length === 0) m.results.set(node, result);
  if (result === args[0] && !isPrimitive(result) && onlyReturnsVariable(node)) m.identityCalls.add(site.node);
  return result;
}

/** The user's functions that were handed to the unknown wrapper that made `value`, as in `withRetry(handler)`. */
export function wrappedFunctions(value: Opaque): FunctionValue[] {
  if (value.origin.op !== "call") return [];
  const givenTo = (one: Value): Value[] =>
    is(one, "opaque") && one.origin.op === "call" ? one.origin.args.flatMap(optionsOf) : [];
  return [...reachableFrom<Value>([value], givenTo)].filter((one) => is(one, "function"));
}

/** The listeners among a call's options, as in `watch({ onChange() {} })`. */
const listenersIn = (options: Value): Value[] =>
  is(options, "object") ? [...options.props].flatMap(([key, value]) => (/^on[A-Z]/.test(key) ? [value] : [])) : [];

function isSplitText(value: Value): boolean {
  const callee = is(value, "opaque") && value.tainted && value.origin.op === "call" ? value.origin.callee : undefined;
  return is(callee, "opaque") && callee.origin.op === "member" && callee.origin.key === "split";
}

/** Out of its strict mode, Ajv compiles a schema that is written out, unless that names a draft or an ID. */
const compilesLeniently = ({ receiver, method, args: [schema] }: Invocation): boolean =>
  method === "compile" &&
  is(schema, "object") &&
  !schema.props.has("$schema") &&
  !schema.props.has("$id") &&
  is(receiver, "opaque") &&
  receiver.origin.op === "call" &&
  ownValue(receiver.origin.args[0], "strict") === false;

export function callUnknown(m: Machine, call: Invocation): Value {
  const { callee, receiver, args, at } = call;
  if (!compilesLeniently(call)) m.risks++;
  // A callback on a list made from the arguments, such as `args.tags.split(",").map(…)`, is given its items.
  const item = is(receiver, "opaque") ? opaque(at, { op: "member", object: receiver, key: 0 }) : undefined;
  const given = m.request ? args : [...args, ...args.flatMap(listenersIn)];
  const mayCallBack = given.some((arg) => is(arg, "function") || is(arg, "choice"));
  for (const callback of mayCallBack ? given.flatMap(optionsOf) : []) {
    if (!is(callback, "function") || !("params" in callback.at.node)) continue;
    const parameters = callback.at.node.params.map((node, index) =>
      index === 0 && item ? item : unknown(atOf(callback.at, node)),
    );
    const run = (): Value => m.perhaps(() => callValue(m, at, callback, parameters));
    if (m.request && call.method === "map" && isSplitText(receiver)) return m.array(at, [maybe(run())]);
    if (m.request) run();
    else {
      // Under the frame that handed it over, recursion through such a callback is seen, and ends.
      const { frame } = m;
      m.deferred.push(() => {
        m.frame = frame;
        run();
      });
    }
  }
  return opaque(at, { op: "call", callee, args });
}

/** Calls one of several functions, without knowing which. */
export function invokeAny(m: Machine, calls: Invocation[]): Value {
  const callable = calls.filter(({ callee }) => !isPrimitive(callee));
  // A registry that may lack an entry gives `undefined` or the entry, and only the entry gets this far.
  if (callable.length <= 1) return invoke(m, callable[0] ?? (calls[0] as Invocation));
  m.step(callable.length);
  return choice(callable.map((call) => m.perhaps(() => invoke(m, call))));
}

/** Our own `guardTools`, which gives back the server that it is given. It is opaque where its module is gone. */
function isConnectionGuard(m: Machine, callee: Value): boolean {
  if (is(callee, "opaque"))
    return callee.name?.endsWith(".guardTools") === true && callee.name.includes("/toolstrict-guard");
  if (!is(callee, "function")) return false;
  const { at } = callee;
  return at.node.type === "FunctionDeclaration" && at.node.id?.name === "guardTools" && m.guardNameOf(at) !== undefined;
}

export function invoke(m: Machine, call: Invocation): Value {
  const { callee, receiver, args, method, at } = call;
  if (is(callee, "choice"))
    return invokeAny(
      m,
      callee.options.map((option) => ({ ...call, callee: option })),
    );
  if (isConnectionGuard(m, callee)) return args[0];
  const answer = m.request?.hooks.call?.(call);
  if (answer) return answer.value;
  if (is(callee, "function")) return callFunction(m, callee, call);
  if (is(callee, "native")) return callee.call(args, at);

  const wrapped = is(callee, "opaque") ? wrappedFunctions(callee) : [];
  if (wrapped.length > 0) return choice(wrapped.map((inner) => invoke(m, { ...call, callee: inner })));
  const depth = m.request && is(callee, "opaque") && SERIALISES.test(callee.name ?? "") ? DEEPEST_BODY : undefined;
  if (m.request && (isTainted(callee) || args.some((arg) => carriesInput(m, arg, depth)))) {
    m.emit(at, { kind: "call", callee, method, receiver, args });
  }
  const builtin = is(callee, "opaque") ? callBuiltin(m, callee, call) : undefined;
  return builtin ? builtin.value : callUnknown(m, call);
}

export const callValue = (m: Machine, at: At, callee: Value, args: Value[], receiver?: Value): Value =>
  invoke(m, { callee, receiver, args, method: undefined, at });
