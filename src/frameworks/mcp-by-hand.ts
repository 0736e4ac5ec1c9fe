import type * as t from "@babel/types";
import { lossOf } from "../facts/lost-arguments.js";
import { keysOf, nodesAt } from "../facts/schema-paths.js";
import type { TracedTool } from "../facts/traced.js";
import { isPutToUse } from "../facts/used-keys.js";
import { callValue } from "../interpret/calls.js";
import { evaluate } from "../interpret/expressions.js";
import { variablesInSight } from "../interpret/in-sight.js";
import type { Machine } from "../interpret/machine.js";
import type { Capture } from "../interpret/frames.js";
import { getMember } from "../interpret/members.js";
import { Scope } from "../interpret/scope.js";
import { executeBlock } from "../interpret/statements.js";
import { is, mapOptions, optionsOf, ownValue, type NativeValue, type Value } from "../interpret/values.js";
import { declare } from "../interpret/variables.js";
import { emptySite, lostTrail, type Site } from "../model/site.js";
import { firstOfEach } from "../schema/collections.js";
import { ancestorsOf, isFunction, lastName, propertyNamed, statementsOf } from "../syntax/ast.js";
import type { At, SourceFile } from "../syntax/parse.js";
import { perObject } from "../workspace/cache.js";
import type { Framework } from "./framework.js";
import { traceCall, type Dispatcher } from "./mcp-dispatcher/calls.js";
import { listTools } from "./mcp-dispatcher/listing.js";
import { serve } from "./mcp-dispatcher/served.js";

const CALL = "tools/call";
const MOST_ROUTERS = 8;
const NO_GUARD = "Validate where `tools/call` is handled. `toolstrict convert` writes the Zod for a schema.";

/** What a server that speaks the protocol by hand must compare a request's method with. */
export const SERVES_BY_HAND =
  /(?:case|[=!]=) ?(?:["'`]tools\/call["'`]|[\w.]*(?:TOOLS_CALL|ToolsCall)\b)|["']tools\/call["'] ?[:(]/;

/** The SDK compares methods too, and a bundle holds a copy of it. */
const isByHand = perObject(({ text }: SourceFile) => !text.includes("setRequestHandler"));

/** The method's name, or a constant that is named for it. */
const mayBeCall = (node: t.Node): boolean =>
  node.type === "StringLiteral" ? node.value === CALL : /(?:TOOLS_CALL|ToolsCall)$/.test(lastName(node) ?? "");

/** The expression that `"tools/call"` is compared with. */
function subjectOf(at: At): t.Node | undefined {
  const [outer, parent] = ancestorsOf(at).slice(-2);
  if (outer?.type === "SwitchStatement") return outer.discriminant;
  return parent?.type === "BinaryExpression" ? (parent.left === at.node ? parent.right : parent.left) : undefined;
}

/** Puts a request in the place of the unknown message whose method is compared, and of all that was taken from it. */
function scopeWith(m: Machine, { at, scope }: Capture, request: Value): Scope {
  const standIns = new Map<Value, Value>();
  const standIn = (value: Value, known: Value): void => {
    if (!is(value, "opaque")) return;
    standIns.set(value, known);
    const { origin } = value;
    if (origin.op !== "member" || typeof origin.key !== "string" || !is(origin.object, "opaque")) return;
    const spreads = [{ source: origin.object, shadowed: new Set<string>() }];
    standIn(origin.object, known === CALL ? request : { ...m.object(at, [[origin.key, known]]), spreads });
  };
  for (const method of optionsOf(evaluate(m, scope, subjectOf(at) as t.Node))) standIn(method, CALL);
  const replace = (value: Value): Value =>
    mapOptions(value, (one) => {
      if (standIns.has(one) || !is(one, "opaque") || one.origin.op !== "member") return standIns.get(one) ?? one;
      const object = replace(one.origin.object);
      return object === one.origin.object ? one : getMember(m, at, object, one.origin.key);
    });
  const inner = new Scope(at.file, scope, scope.activation, true);
  for (const { name, binding, isTopLevel } of variablesInSight(scope)) {
    const isParams = name === "params" && optionsOf(binding.value).some((one) => is(one, "opaque"));
    const value = isParams ? ownValue(request, name) : replace(binding.value);
    if (!isTopLevel && value !== binding.value) declare(m, inner, name, value);
  }
  return inner;
}

/** Runs the code from where the method is compared to the end of its block. */
function resume(m: Machine, capture: Capture, request: Value): Value {
  const path = ancestorsOf(capture.at);
  const index = path.findLastIndex((node) => isFunction(node) || (node.type !== "SwitchCase" && statementsOf(node)));
  const [statements, first] = [statementsOf(path[index]), path[index + 1] as t.Statement];
  const scope = scopeWith(m, capture, request);
  if (!statements) return evaluate(m, scope, first);
  executeBlock(m, scope, statements.slice(statements.indexOf(first)));
  return m.frame.returns.at(-1);
}

/** A handler in a table of methods takes the request or its params, so it is given what will do for both. */
function callFromTable(m: Machine, { at, value }: Capture, request: Value): Value {
  const parts = [request, ownValue(request, "params")].flatMap((one) => (is(one, "object") ? [...one.props] : []));
  const either = m.object(at, parts);
  return callValue(m, at, ownValue(value, CALL), [either, either]);
}

function dispatcherAt(m: Machine, capture: Capture): Dispatcher {
  const run = is(capture.value, "object") ? callFromTable : resume;
  const handler: NativeValue = { kind: "native", call: ([request]) => run(m, capture, request) };
  return { at: capture.at, handler, takesParams: false, takesTasks: false };
}

function listedIn(m: Machine, capture: Capture): ReturnType<typeof listTools> {
  const { at, value } = capture;
  const args: Value[] = [{ kind: "native", call: () => value }];
  return listTools(m, { ...capture, call: { at, args, callee: undefined, receiver: undefined, method: undefined } });
}

const isToolList = ({ value }: Capture): boolean =>
  optionsOf(ownValue(value, "tools")).some(
    (list) => is(list, "array") && list.items.flatMap(optionsOf).some((one) => ownValue(one, "inputSchema")),
  );

/** Whether calls are seen to reach their work with nothing to check them. */
const reachesWorkUnchecked = ({ trace, validation, schema }: TracedTool): boolean =>
  !!trace &&
  validation.by === "nothing" &&
  isPutToUse(trace) &&
  !lossOf(trace, keysOf(nodesAt(schema?.json ?? true, [])));

/** A server that reads JSON-RPC itself. Its tools are those of its `{ tools }` answer. */
export const mcpByHand: Framework = {
  prefilter: [SERVES_BY_HAND, /["']tools\/list["']|TOOLS_LIST\b|ToolsList\b/],
  watches: (node, file) =>
    (node.type === "ObjectExpression"
      ? !!(propertyNamed(node, "tools") ?? propertyNamed(node, CALL))
      : mayBeCall(node) && !!subjectOf({ file, node })) && isByHand(file),
  sites(captures, m, earlier) {
    const others = earlier.flatMap(({ tools }) => tools);
    const named = new Set(others.map(({ name }) => name));
    // A tool that another server checks may be served here as well, past that check.
    const known = new Set(others.flatMap(({ name, validation }) => (validation.by === "nothing" ? name : [])));
    const once = (some: Capture[]): Capture[] => firstOfEach(some, ({ at }) => at.node);
    const routers = once(captures.filter(({ value }) => value === CALL || is(ownValue(value, CALL), "function")));
    return once(routers.length > 0 ? captures.filter(isToolList) : []).flatMap((list): Site[] => {
      const listing = listedIn(m, list);
      const listed = firstOfEach(listing.tools, ({ name }) => name).filter(({ name }) => !known.has(name));
      // Its tools were found where they are registered.
      if (listed.length === 0) return listing.tools.length > 0 ? [emptySite("mcp-by-hand", list.at)] : [];
      for (const { name } of listed) known.add(name);
      const near = routers.filter(({ at }) => at.file === list.at.file);
      // Code that logs or authorises a call compares its method too, and does less with its arguments.
      const { dispatcher, calls, work } = (near.length > 0 ? near : routers)
        .slice(0, MOST_ROUTERS)
        .map((router) => {
          const dispatcher = dispatcherAt(m, router);
          const calls = listed.map(({ nameValue }) => traceCall(m, dispatcher, nameValue));
          return { dispatcher, calls, work: calls.reduce((sum, { events }) => sum + events.length, 0) };
        })
        .reduce((best, other) => (other.work > best.work ? other : best));
      const tools = calls
        .map((call, index) => serve(m, dispatcher, [listed[index]!], call, false).tool)
        .filter((tool) => !named.has(tool.name) || reachesWorkUnchecked(tool));
      if (tools.length === 0) return [emptySite("mcp-by-hand", list.at)];
      const takesArguments = tools.some(({ schema }) => !schema || keysOf(nodesAt(schema.json, [])).length > 0);
      if (work === 0 && takesArguments) for (const tool of tools) tool.limitations.push(lostTrail(dispatcher.at));
      const { limitations } = listing;
      return [
        {
          ...emptySite("mcp-by-hand", dispatcher.at),
          tools,
          limitations,
          enforcement: { kind: "none", why: NO_GUARD },
        },
      ];
    });
  },
};
