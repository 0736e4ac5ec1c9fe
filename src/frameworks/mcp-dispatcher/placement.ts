import type * as t from "@babel/types";
import { functionOf } from "../../facts/followable.js";
import { keysOf, nodesAt } from "../../facts/schema-paths.js";
import { inputsOf, isSerialising, isWork } from "../../facts/usage.js";
import type { Chain } from "../../syntax/chains.js";
import { stackOf, type Event } from "../../interpret/events.js";
import type { Machine } from "../../interpret/machine.js";
import { isToolName } from "../../interpret/operators.js";
import { headOf, parameterName, parameterOf } from "../../syntax/parameter.js";
import { textOf, type At } from "../../syntax/parse.js";
import { childOf, is, optionsOf, present, type Input, type Value } from "../../interpret/values.js";
import type { CallTrace, Dispatcher } from "./calls.js";
import { hostsOf, type Host } from "./host.js";
import type { Route } from "./routing.js";
import type { Served } from "./served.js";
import { viewAt, type View, type Visible } from "./view.js";

const WRITES_TO_FIRST =
  /^(?:Object\.(?:assign|definePropert(?:y|ies))|Reflect\.set|lodash\.(?:assign|defaults|merge|set))$/;

/** Where a dispatcher's guard goes, and what it is given there. */
export interface Placement {
  at: At;
  name: Chain;
  args: Chain;
  /** Whether it can return the refusal. Otherwise it throws. */
  canAnswer: boolean;
  /** Set where the guard is given the rewritten name: what each tool's name has become by then. */
  keys?: Map<Served, string>;
  /** Whether a second dispatch passes it again. */
  coversRedispatch: boolean;
  /** Set where a call may ask for a task, with the code for `params.task` where that is in sight. */
  tasks?: { code: string | undefined };
  /** The handler, where its request parameter must first be given the name that `args` starts with. */
  unnamedIn?: At<t.Function>;
}

export interface Evidence {
  served: [Served, ...Served[]];
  probe: CallTrace;
  routes: Route[];
  /** The routes that are taken on something other than the name as the caller sent it. */
  rewritten: Route[];
  redispatch: Event | undefined;
}

/** The caller's arguments themselves, perhaps with `?? {}`. With `?? null` the guard would refuse a call that has none. */
const isArguments = (value: Value, input: Input): boolean =>
  optionsOf(value).includes(input) &&
  optionsOf(value).every(
    (one) => one === input || one === undefined || (is(one, "object") && one.props.size + one.spreads.length === 0),
  );

const isCopy = (value: Value, input: Input): boolean =>
  optionsOf(value).some((one) => is(one, "object") && one.spreads.some(({ source }) => source === input));

/** Whether a normaliser hands on every declared key as it came and adds none, so that the schema fits its result. */
function keepsDeclaredKeys(m: Machine, served: Served[], at: At, [variable]: Chain): boolean {
  const keys = [...new Set(served.flatMap(({ tool }) => (tool.schema ? keysOf(nodesAt(tool.schema.json, [])) : [])))];
  const { dispatcher, call } = served[0] as Served;
  const args = (input: Input): Value =>
    m.object(
      at,
      keys.map((key) => [key, childOf(input, key)]),
    );
  const view = viewAt(m, dispatcher, call.name, at, { args });
  const result = view?.visible.find(({ chain }) => chain.length === 1 && chain[0] === variable)?.value;
  const isKept = (stored: Value, key: string): boolean =>
    optionsOf(present(stored)).includes(childOf(view?.input as Input, key));
  return (
    is(result, "object") &&
    result.spreads.length === 0 &&
    result.props.size === keys.length &&
    keys.every((key) => isKept(result.props.get(key), key))
  );
}

function argumentsIn(m: Machine, view: View, served: Served[], at: At): Chain | undefined {
  const normalised = view.visible.find(({ chain, value }) => chain.length === 1 && isCopy(value, view.input));
  if (normalised && keepsDeclaredKeys(m, served, at, normalised.chain)) return normalised.chain;
  return view.visible.find(({ value }) => isArguments(value, view.input))?.chain;
}

const sameChain = (a: Chain, b: Chain): boolean => a.join() === b.join();

/** The variable that holds the rewritten name, if it still tells every tool apart. */
function rewrittenName(
  m: Machine,
  { served, probe, rewritten }: Evidence,
  at: At,
): Pick<Placement, "name" | "keys"> | undefined {
  // Every run makes its own values, so the name is known again by the expressions that made it.
  const origins = (value: Value): t.Node[] =>
    optionsOf(value).flatMap((one) => (is(one, "opaque") && one !== probe.name ? [one.at.node] : []));
  const routed = new Set(rewritten.flatMap(({ subject }) => origins(subject)));
  const isRouted = ({ value }: Visible): boolean =>
    isToolName(value) && origins(value).some((node) => routed.has(node));
  const name = viewAt(m, served[0].dispatcher, probe.name, at)?.visible.find(isRouted)?.chain;
  if (!name) return undefined;
  const keys = new Map<Served, string>();
  for (const one of served) {
    const key = viewAt(m, one.dispatcher, one.call.name, at)?.visible.find(({ chain }) =>
      sameChain(chain, name),
    )?.value;
    if (typeof key !== "string") return undefined;
    keys.set(one, key);
  }
  return new Set(keys.values()).size === new Set(served.map(({ tool }) => tool.name)).size ? { name, keys } : undefined;
}

function placeIn(
  m: Machine,
  evidence: Evidence,
  { at, owner }: Host,
): (Placement & { holdsRequest: boolean }) | undefined {
  const { served, rewritten, redispatch, probe } = evidence;
  const [{ dispatcher, call }] = served;
  const view = m.project.isSelected(at.file.path) ? viewAt(m, dispatcher, call.name, at) : undefined;
  const args = view && argumentsIn(m, view, served, at);
  if (!view || !args || (args.includes("params") && !opensRequest(owner))) return undefined;
  const asSent = viewAt(m, dispatcher, probe.name, at)?.visible.filter(({ value }) => value === probe.name);
  const names = view.visible.filter(({ value }) => value === call.name);
  const plain = asSent?.[0] ?? names.findLast(({ chain }) => chain.length === 1) ?? names.at(-1);
  const naming =
    (rewritten.length > 0 ? rewrittenName(m, evidence, at) : undefined) ?? (plain && { name: plain.chain });
  if (!naming) return undefined;
  const passes = redispatch
    ? stackOf(redispatch).filter(({ frame }) => frame.callee?.at.node === owner.node).length
    : 2;
  const holdsRequest = view.visible.some(({ value }) => value === view.params);
  const task = view.visible.find(({ value }) => value === view.params.props.get("task"));
  const tasks = dispatcher.takesTasks ? { code: view.canAnswer ? task?.chain.join(".") : undefined } : undefined;
  return { at, args, ...naming, canAnswer: view.canAnswer, coversRedispatch: passes > 1, tasks, holdsRequest };
}

/** Whether a function looks into the request. One that does not is middleware for any request, and typed as such. */
const opensRequest = (at: At): boolean => /\bparams\b/.test(textOf(at));

/** For a handler that takes its request apart in its parameters, or ignores it, and so has no name for the arguments. */
function placeAtHead(m: Machine, { handler, takesParams, takesTasks }: Dispatcher): Placement | undefined {
  const owner = functionOf(handler);
  if (!owner || !m.project.isSelected(owner.file.path)) return undefined;
  const at = headOf(owner);
  const [parameter] = owner.node.params;
  if (!at || (parameter && (parameter.type !== "ObjectPattern" || !parameterOf(owner)))) return undefined;
  const params: Chain = takesParams
    ? [parameterName(owner, "params", "callParams")]
    : [parameterName(owner, "request"), "params"];
  return {
    at,
    name: [...params, "name"],
    args: [...params, "arguments"],
    canAnswer: true,
    coversRedispatch: false,
    tasks: takesTasks ? { code: [...params, "task"].join(".") } : undefined,
    unnamedIn: owner,
  };
}

/** Whether an event sets a key in the caller's arguments. The schema describes them as they were before. */
function changesArguments(event: Event): boolean {
  if (event.kind === "write") return inputsOf(event.target).length > 0;
  const isWriter = event.kind === "call" && is(event.callee, "opaque") && WRITES_TO_FIRST.test(event.callee.name ?? "");
  return isWriter && inputsOf(event.args[0]).length > 0;
}

function mustFollowGuard({ takesTasks }: Dispatcher, event: Event): boolean {
  if (takesTasks && event.kind === "call" && event.method === "createTask") return true;
  return changesArguments(event) || (isWork(event) && !isSerialising(event));
}

/** The innermost function that still has the request, or one further in where only that leaves no way round. */
export function placeGuard(m: Machine, evidence: Evidence): Placement | undefined {
  const { served, routes } = evidence;
  const [{ dispatcher }] = served;
  const traces = served.map(({ call }) => call);
  const firstRoute = routes.find(({ event }) => event.kind === "compare" && event.frame.callee && !isSearch(event));
  const placesAhead = (isUse: (event: Event) => boolean): NonNullable<ReturnType<typeof placeIn>>[] => {
    const firstUses = [
      ...traces.flatMap(({ events }) => events.find(isUse) ?? []),
      ...(firstRoute ? [firstRoute.event] : []),
    ];
    return hostsOf(dispatcher, firstUses, traces).flatMap((host) => placeIn(m, evidence, host) ?? []);
  };
  const options = placesAhead((event) => mustFollowGuard(dispatcher, event));
  // Where a copy with more keys takes the arguments' place in the request, they are in sight only before it is made.
  if (options.length === 0)
    options.push(...placesAhead((event) => event.kind === "enumerate" || mustFollowGuard(dispatcher, event)));
  if (options.length === 0) return placeAtHead(m, dispatcher);
  const merit = (option: (typeof options)[number]): number =>
    8 * Number(option.coversRedispatch) +
    4 * Number(option.keys !== undefined) +
    2 * Number(option.canAnswer) +
    Number(option.holdsRequest);
  const best = Math.max(...options.map(merit));
  const equals = options.filter((option) => merit(option) === best);
  // A refusal that is thrown further in could be caught on its way out.
  return equals[0]?.holdsRequest && !dispatcher.takesTasks ? equals.at(-1) : equals[0];
}

/** A search of a table for the name, as in `tools.find((tool) => tool.name === name)`, does none of a tool's work. */
function isSearch({ at: { node } }: Event): boolean {
  return node.type === "BinaryExpression" && ![node.left, node.right].some(({ type }) => type.endsWith("Literal"));
}
