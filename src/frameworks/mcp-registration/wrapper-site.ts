import type * as t from "@babel/types";
import { functionOf } from "../../facts/followable.js";
import { keysOf, nodesAt } from "../../facts/schema-paths.js";
import type { TracedValidation } from "../../facts/traced.js";
import { readsOf } from "../../facts/usage.js";
import { validationOf } from "../../facts/validation.js";
import type { GuardedTools, GuardSlot } from "../../model/enforcement.js";
import { emptySite, skipped, type Site, type Tool } from "../../model/site.js";
import { ANY } from "../../schema/types.js";
import { eventsOf } from "../../interpret/events.js";
import { hasHoles } from "../../interpret/holes.js";
import { callValue } from "../../interpret/calls.js";
import type { Machine } from "../../interpret/machine.js";
import { headOf, objectParameterOf, parameterName } from "../../syntax/parameter.js";
import { textOf, type At } from "../../syntax/parse.js";
import { trace } from "../../interpret/trace.js";
import { hasProps, is, type FunctionValue, type Value } from "../../interpret/values.js";
import type { Registration } from "./registration.js";
import { readTool, takesIdFirst, type Registered } from "./tool.js";

const IN_WRAPPER = "Validate where the wrapper calls its handlers.";
const NO_PLACE = `It has no handler of its own whose first parameter a guard could check. ${IN_WRAPPER}`;
const RUNS_TOOL = /call|exec|run|invoke|handle|dispatch/i;

function methodsOf(object: Value): FunctionValue[] {
  if (!hasProps(object)) return [];
  const own = [...object.props].flatMap(([key, value]) =>
    RUNS_TOOL.test(key) && is(value, "function") ? [value] : [],
  );
  return [...own, ...methodsOf(object.proto)];
}

/** The check that the wrapper itself makes, where it has a method that runs a tool by name. */
function wrappersValidation(m: Machine, { capture, at, name, handler }: Registration): TracedValidation | undefined {
  const wrapper = capture.call?.receiver;
  for (const method of typeof name === "string" ? methodsOf(wrapper) : []) {
    const call = trace(m, { at, name: String(name) }, (input) => callValue(m, at, method, [name, input], wrapper));
    const validation = validationOf(call);
    if (validation.by === "library" && eventsOf(call.events, "enter").some(({ callee }) => callee === handler))
      return validation;
  }
  return undefined;
}

/** An agent's stand-in for the tools that an MCP server lists, which are that server's to validate. */
export function standsForRemoteTool({ project }: Machine, { name, handler }: Registration): boolean {
  const has = (sign: RegExp): boolean => project.pkg.files.some((path) => sign.test(project.text(path)));
  const at = functionOf(is(handler, "native") ? handler.bound : handler);
  if (!is(name, "opaque") || !at || !/\.callTool\(/.test(textOf(at))) return false;
  // A `callTool` of the program's own runs the tool here, unless the program is a client.
  return (
    !has(/(?<!\.)\bcallTool\b/) ||
    has(/@modelcontextprotocol\/(?:sdk\/)?client|\bmethod: ["']tools\/call|\(["']tools\/call/)
  );
}

export function readWrapped(m: Machine, registration: Registration): Registered {
  const tool = readTool(m, registration, takesIdFirst(registration.handler));
  const own = tool.trace && validationOf(tool.trace);
  tool.validation = (own?.by !== "nothing" && own) || wrappersValidation(m, registration) || { by: "nothing" };
  return { tool, registration };
}

const handlerOf = ({ registration: { handler } }: Registered): At<t.Function> | undefined =>
  functionOf(is(handler, "native") ? handler.bound : handler);

/** Why it is not known what a tool's handler does with its calls. */
function doubtOf(m: Machine, one: Registered): string | undefined {
  const { tool, registration } = one;
  const handler = handlerOf(one);
  const wrapper = functionOf(registration.capture.call?.callee);
  if (m.project.pkg.dependency("openclaw") && wrapper && textOf(wrapper).includes(".registerTool("))
    return "It is handed on to OpenClaw, whose checks are not in the source.";
  if (!handler || !m.project.isSelected(handler.file.path)) return "The handler is not in the sources of this run.";
  if (typeof registration.name !== "string" || hasHoles(registration.name)) return "The name is made at run time.";
  const declared = keysOf(nodesAt(tool.schema?.json ?? true, []));
  const read = (tool.trace ? readsOf(tool.trace) : [])
    .flatMap(({ input }) => input.path[0] ?? [])
    .filter((key) => key !== ANY);
  const isOther = read.length > 0 && !read.some((key) => declared.includes(key));
  return isOther ? "The handler's first parameter does not look like the tool's arguments." : undefined;
}

/** The tools of the user's own `tool` or `registerTool`. It takes JSON Schema, which stays, and each handler gets a guard. */
export function wrapperSite(m: Machine, registered: [Registered, ...Registered[]]): Site {
  const handlers = new Map<t.Node | undefined, number>();
  for (const node of registered.map((one) => handlerOf(one)?.node)) handlers.set(node, (handlers.get(node) ?? 0) + 1);
  for (const one of registered.filter(({ tool }) => tool.validation.by === "nothing" && tool.schema)) {
    const message = doubtOf(m, one);
    if (message) one.tool.limitations.push(skipped(one.tool.at, message, IN_WRAPPER));
  }
  const { at } = registered[0].registration;
  const [slots, existing, unplaced]: [GuardSlot[], GuardedTools[], Tool[]] = [[], [], []];
  for (const one of registered) {
    const [handler, key] = [handlerOf(one), String(one.registration.name)];
    const tools = [{ tool: one.tool, key }];
    const isOwn = handler && handlers.get(handler.node) === 1 && !takesIdFirst(one.registration.handler);
    const before = isOwn && objectParameterOf(handler) && headOf(handler);
    if (before) {
      const args = [parameterName(handler, "args")] as const;
      // The refusal is thrown, as only the wrapper knows how to answer.
      const [checker, refusal] = [{ kind: "table" }, { how: "throw" }] as const;
      slots.push({ before, tools, name: { literal: key }, args, handler, checker, refusal });
    } else if (one.tool.validation.by === "guard") existing.push({ at: handler ?? at, tools });
    else unplaced.push(one.tool);
  }
  return {
    ...emptySite("tool-wrapper", at),
    tools: registered.map(({ tool }) => tool),
    advertisesStrictness: true,
    enforcement: { kind: "guard", slots, existing, unplaced: { tools: unplaced, why: NO_PLACE } },
  };
}
