import type * as t from "@babel/types";
import { isAction } from "../../facts/failure.js";
import type { TracedTool } from "../../facts/traced.js";
import { isWork } from "../../facts/usage.js";
import { WAY_NOT_FOLLOWED, validationOf } from "../../facts/validation.js";
import { callValue } from "../../interpret/calls.js";
import { nameOf, selfOf } from "../../interpret/explore.js";
import type { Machine } from "../../interpret/machine.js";
import type { Hooks } from "../../interpret/hooks.js";
import { workOut } from "../../interpret/program.js";
import { trace, type Trace } from "../../interpret/trace.js";
import { is, optionsOf, unknown, type FunctionValue, type Input, type Value } from "../../interpret/values.js";
import { emptySite, type Site } from "../../model/site.js";
import { addTo } from "../../schema/collections.js";
import { boundNames, isCall, isWithin, lastName } from "../../syntax/ast.js";
import { isTestFile } from "../../syntax/importers.js";
import { textOf, type At } from "../../syntax/parse.js";
import { ownCallsOf } from "../../syntax/vendored.js";
import { cached, perObject } from "../../workspace/cache.js";
import { spellsName, toolOf, type Definition } from "./definitions.js";
import { NO_TOOL } from "./sought-names.js";

// A call may reach its handler through a stream, a queue or a library's callback, where no loop can be followed.
// The function that picks the handler by the tool's name is then known by what it takes and does.

const RUNS = /^_?(?:exec|run|call|handle|dispatch|invoke|process|perform|route|\w*on(?:Tool|Function)Call)/;
const NAME = /^(?:(?:tool|function|fn|func|action)_?)?name$|^tool$/i;
const ARGUMENTS =
  /^(?:tool|function|fn|raw)?_?(?:args|arguments|params|parameters|input)(?:Text|Json|Str|String|Input|Obj|Object|Raw)?$/i;
const CALL = /^(?:(?:tool|function|fn)?_?call|tool_?use)(?:block|item|part|request)?$|^(?:block|tc|fc)$/i;
const CALLS = /^(?:tool|function)?_?calls$|^tool_?uses$/i;
const CHECKS_CALL = /^validate(?:Tool(?:Input|Params|Call)|(?:Tool)?(?:Args|Arguments))$/;
const TOOLS = /tools|registry|handlers|toolMap/i;
const MOST_ROUTERS = 12;
const ROUTER_STEPS = 500_000;
const MOST_INSTANCES = 6;
const NO_GUARD =
  "The way from the model's answer to this function was not followed. Validate in it; `toolstrict convert` writes the Zod.";

interface Routed extends Trace {
  router: FunctionValue;
  reached: Set<t.Node>;
}

const parametersOf = ({ at: { node } }: FunctionValue): t.Node[] => ("params" in node ? node.params : []);
const takes = (parameter: t.Node, role: RegExp): boolean => boundNames(parameter).some((name) => role.test(name));

function mayRoute(m: Machine, router: FunctionValue): boolean {
  const has = (role: RegExp): boolean => parametersOf(router).some((one) => takes(one, role));
  if (!((has(NAME) && has(ARGUMENTS)) || has(CALL) || has(CALLS)) || !RUNS.test(nameOf(router.at) ?? "")) return false;
  const { path } = router.at.file;
  return m.project.isSelected(path) && !isTestFile(m.project, path) && !/<\/|\/>/.test(textOf(router.at));
}

function argumentsFor(m: Machine, router: FunctionValue, name: string, input: Input): Value[] {
  const { at } = router;
  const parts = Object.entries({ name, toolName: name, arguments: input, args: input, input });
  const spreads = [{ source: unknown(at), shadowed: new Set<string>() }];
  const call = { ...m.object(at, [...parts, ["function", m.object(at, parts)]]), spreads };
  // The tools may be handed in too, as they were when the search came by.
  const lastGiven = (one: t.Node): Value =>
    (takes(one, TOOLS) && m.activations.get(at.node)?.find(boundNames(one)[0] as string)?.value) || unknown(at);
  return parametersOf(router).map((one) => {
    const isPattern = (one.type === "AssignmentPattern" ? one.left : one).type === "ObjectPattern";
    if (isPattern) return takes(one, NAME) ? call : unknown(at);
    if (takes(one, CALLS)) return m.array(at, [call]);
    return takes(one, CALL) ? call : takes(one, NAME) ? name : takes(one, ARGUMENTS) ? input : lastGiven(one);
  });
}

function route(m: Machine, router: FunctionValue, self: Value, name: string): Routed {
  const { at } = router;
  const reached = new Set<t.Node>();
  const hooks: Hooks = {
    statement: (node) => void reached.add(node),
    // The arguments may come as JSON text.
    call({ callee, args: [text] }) {
      const isParse = is(callee, "opaque") && callee.name === "JSON.parse";
      const value = isParse && optionsOf(text).find((one) => is(one, "input") && !one.parent);
      return value ? { value } : undefined;
    },
  };
  const run = (input: Input): Value => callValue(m, at, router, argumentsFor(m, router, name, input), self);
  return { ...trace(m, { at, name, hooks }, run), router, reached };
}

/** The calls for which a function does something that it does not for an unknown name. */
function routedOn(m: Machine, router: FunctionValue, self: Value, names: string[]): [string, Routed][] {
  const probe = route(m, router, self, NO_TOOL);
  if (probe.cutShort) return [];
  const common = new Set(probe.events.map(({ at }) => at.node));
  const calls = names
    .map((name): [string, Routed] => [name, route(m, router, self, name)])
    .filter(([, { reached }]) => [...reached].some((node) => !probe.reached.has(node)));
  const works = ({ events }: Routed): boolean => events.some((one) => isWork(one) && !common.has(one.at.node));
  const acts = ({ events }: Routed): boolean => events.some((one) => isAction(one) && !common.has(one.at.node));
  if (!calls.some(([, call]) => acts(call))) return [];
  // A branch that leaves no trace is a handler only where the arguments go nowhere else.
  return calls.filter(([, call]) => works(call) || (!call.cutShort && !probe.events.some((one) => isAction(one))));
}

/** A program may have several registries of one class, each with some of the tools. */
function routedBy(m: Machine, router: FunctionValue, names: string[]): [string, Routed][] {
  const others = (router.owner && m.instances.get(router.owner)?.slice(-MOST_INSTANCES, -1)) ?? [];
  const found = new Map<string, Routed>();
  for (const self of [workOut(m, () => selfOf(m, router)), ...others]) {
    const left = names.filter((name) => !found.has(name));
    for (const [name, call] of left.length > 0 ? routedOn(m, router, self, left) : []) found.set(name, call);
  }
  return [...found];
}

const isEnteredIn = (reached: Set<t.Node>, { at: { node } }: FunctionValue): boolean =>
  "body" in node && reached.has(node.body.type === "BlockStatement" ? (node.body.body[0] ?? node.body) : node.body);

/** A call that is named like a check of a tool's arguments, in a file that calls the router. */
const checkAheadOf = perObject((router: FunctionValue, m: Machine): At | undefined => {
  const calls = (at: At): string => (isCall(at.node) && lastName(at.node.callee)) || "";
  const name = nameOf(router.at) ?? "";
  return [...m.modules.values()]
    .filter(({ file }) => file.text.includes(name) && file.text.includes("validate"))
    .map(({ file }) => ownCallsOf(file).map((node) => ({ file, node })))
    .filter((all) => all.some((at) => calls(at) === name))
    .flat()
    .find((at) => CHECKS_CALL.test(calls(at)) && !isWithin(at, router.at));
});

/** Sites for those of the definitions whose calls some function routes by name. `all` has the handled ones too. */
export function routerSites(
  m: Machine,
  definitions: Definition[],
  all: Definition[],
): { sites: Site[]; routed: Set<Definition> } {
  const names = [...new Set(definitions.map(({ name }) => name))];
  const routers = names.length > 0 ? [...m.closures.values()].filter((one) => mayRoute(m, one)) : [];
  // Loops that were too long to follow are what leaves tools to the routers.
  if (routers.length > 0) m.budget.calls.reserve(ROUTER_STEPS);
  const calls = new Map<string, Routed[]>();
  for (const router of routers.slice(0, MOST_ROUTERS)) {
    for (const [name, call] of routedBy(m, router, names)) addTo(calls, name, call);
  }
  const sites = new Map<FunctionValue, Site>();
  // A function beside its own tool of that name, as in an example, does not run another file's.
  const hasOwn = ({ at }: FunctionValue, name: string): boolean =>
    all.some((other) => other.name === name && other.at.file === at.file && other.objects.some(spellsName));
  const callsOf = ({ name, at }: Definition): Routed[] =>
    (calls.get(name) ?? []).filter(({ router }) => router.at.file === at.file || !hasOwn(router, name));
  const routed = new Set(definitions.filter((one) => callsOf(one).length > 0));
  for (const definition of routed) {
    // Where one router calls another, the outer one sees every check. Among the others, any may be the one that runs.
    const widest = callsOf(definition).toSorted((a, b) => b.reached.size - a.reached.size);
    const ways = widest
      .filter(({ router }, index) => !widest.slice(0, index).some(({ reached }) => isEnteredIn(reached, router)))
      .map((call) => ({ call, validation: validationOf(call) }));
    const unchecked = ways.find(
      ({ call, validation }) => validation.by === "nothing" && call.events.some((one) => isAction(one)),
    );
    const { call, validation } = unchecked ?? (ways[0] as (typeof ways)[number]);
    const ahead = validation.by === "nothing" && !validation.rejected?.length && checkAheadOf(call.router, m);
    if (ahead) validation.rejected = [{ at: ahead, reason: WAY_NOT_FOLLOWED }];
    const tool: TracedTool = { ...toolOf(m, definition), trace: call, validation };
    const [framework = "openai"] = definition.providers;
    const site = cached(sites, call.router, (): Site => ({
      ...emptySite(framework, call.router.at),
      advertisesStrictness: !definition.isOpenApi,
      enforcement: { kind: "none", why: NO_GUARD },
    }));
    site.tools.push(tool);
  }
  return { sites: [...sites.values()], routed };
}
