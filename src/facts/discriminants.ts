import type * as t from "@babel/types";
import type { Discriminant } from "../model/usage.js";
import {
  ancestorsOf,
  contains,
  exitOf,
  isCall,
  isFunction,
  isWithin,
  lastName,
  parentOf,
  statementsOf,
} from "../syntax/ast.js";
import { eventsOf, type Event, type EventOf } from "../interpret/events.js";
import { textOf, type At } from "../syntax/parse.js";
import type { Trace } from "../interpret/trace.js";
import { is, listedIn, optionsOf, type Input, type Value } from "../interpret/values.js";
import { addTo } from "../schema/collections.js";
import { ANY, type Schema } from "../schema/types.js";
import { acceptsText } from "./accepted-text.js";
import { isSureError, tellsOfFailure } from "./failure.js";
import { comesFrom, isPassedOn } from "./own-checks.js";
import { FOREIGN_ERROR, placesOf } from "./refusing-tests.js";
import { Evaluator } from "./samples/evaluator.js";
import { runWithSample } from "./samples/run.js";
import { argumentAt, inputsOf } from "./usage.js";
import { isSamePath, pathKey } from "../schema/paths.js";

const REFUSAL =
  /isError:\s*(?:true|!0)|(?:success|ok):\s*false|\w*error\w*\s*[(:]|\b(?:unknown|unsupported|invalid|not supported)\b|(?:throw|fail|refuse|reject|unknown|unsupported|invalid|never|unreachable|exhaustive)\w*\(/i;
const FOREIGN_REFUSAL = new RegExp(FOREIGN_ERROR, "i");
/** Text that is compared with only these is being converted. */
const SPELLS_VALUE = /^(?:true|false|null|undefined|[01])$/;

function isRefusal(at: At, statements: t.Node[]): boolean {
  const text = statements.map((node) => textOf({ file: at.file, node })).join("\n");
  const [first] = statements.flatMap((node): t.Node[] => (node.type === "BlockStatement" ? node.body : [node]));
  return exitOf(first) === "throw" || (text.length < 500 && (REFUSAL.test(text) || FOREIGN_REFUSAL.test(text)));
}

function nextStatements(at: At): t.Node[] {
  const list: t.Node[] = statementsOf(parentOf(at).node) ?? [];
  const index = list.indexOf(at.node);
  return list.slice(index + 1, index + 2);
}

/** The statements of a `default` or a last `else`. */
function fallbackOf({ node }: At): t.Node[] | undefined {
  if (node.type === "SwitchStatement") {
    const index = node.cases.findIndex(({ test }) => !test);
    return index < 0
      ? undefined
      : (node.cases.slice(index).find(({ consequent }) => consequent.length > 0)?.consequent ?? []);
  }
  let last: t.Node | null | undefined = node;
  while (last?.type === "IfStatement") last = last.alternate;
  return last ? [last] : undefined;
}

function otherwiseOf(at: At): Discriminant["otherwise"] {
  const [{ node }, fallback] = [at, fallbackOf(at)];
  if (isRefusal(at, fallback ?? nextStatements(at))) return "refused";
  const isReturned = node.type === "IfStatement" && exitOf(node.consequent) === "return";
  return fallback || isReturned ? "last-branch" : "no-branch";
}

/** Whether the last branch waits for something, so that an error which follows comes after its work. */
const lastBranchWorks = (at: At): boolean =>
  (fallbackOf(at) ?? nextStatements(at)).some((node) => /\bawait\b/.test(textOf({ file: at.file, node })));

/** As `default: return false` in the test of a `filter`, where a value that no branch names finds nothing. */
function matchesNothing(at: At, callers: At[]): boolean {
  const [last] = (fallbackOf(at) ?? nextStatements(at)).flatMap((node) => statementsOf(node) ?? [node]);
  if (last?.type !== "ReturnStatement" || last.argument?.type !== "BooleanLiteral" || last.argument.value) return false;
  const isSearch = (node: t.Node | undefined): boolean =>
    !!node && isCall(node) && /^(?:filter|find|findLast)$/.test(lastName(node.callee) ?? "");
  const ancestors = ancestorsOf(at);
  // A helper's answer may be negated on its way to the search.
  const search = callers.findLast(({ node }) => isSearch(node));
  return isSearch(ancestors[ancestors.findLastIndex(isFunction) - 1]) || (!!search && !/![\w(]/.test(textOf(search)));
}

/** As `if (kind === "all" || kind === "a") found.push(…)` for each kind, where another value selects nothing. */
function selectsParts(statements: At[], labels: Set<string>): boolean {
  const tests = statements.map(({ file, node }) =>
    node.type === "IfStatement" && !node.alternate && !exitOf(node.consequent) ? textOf({ file, node: node.test }) : "",
  );
  const isIn = (label: string, test: string): boolean => test.split(/["'`]/).includes(label);
  return [...labels].some((label) => tests.every((test) => isIn(label, test)));
}

/** As `if (item.state === "open") open++`, which tallies values and picks no action. */
const onlyCounts = ({ consequent }: t.IfStatement): boolean =>
  (statementsOf(consequent) ?? [consequent]).every(
    (one) => one.type === "ExpressionStatement" && one.expression.type === "UpdateExpression",
  );

/** The statement that branches on a comparison, with the function that it is in. */
function branchOf({ at }: EventOf<"compare">): { statement: At; owner: t.Node } | undefined {
  if (at.node.type === "SwitchStatement") return { statement: at, owner: at.node };
  if (at.node.type !== "BinaryExpression" || !at.node.operator.startsWith("=")) return undefined;
  const ancestors = ancestorsOf(at);
  const node = ancestors.findLast((one) => one.type !== "LogicalExpression" || one.operator !== "||");
  const owner = ancestors.findLast(isFunction);
  return owner && node?.type === "IfStatement" && contains(node.test, at.node) && !onlyCounts(node)
    ? { statement: { file: at.file, node }, owner }
    : undefined;
}

/** Whether the handler holds the argument to a list or a validator of its own. */
const isListed = (events: Event[], input: Input): boolean =>
  events.some(
    (event) =>
      (event.kind === "lookup" && comesFrom(event.key, input)) ||
      // As in `versions.find((one) => one === args.version)`.
      (event.kind === "compare" && is(event.other, "opaque") && inputsOf(event.subject).includes(input)) ||
      (event.kind === "validate" && isSamePath(event.input.path, input.path)),
  );

/** Whether code that goes through all the arguments looks them up in a list of these labels, such as their `enum`. */
const isListedInSweep = (events: Event[], { path }: Input, labels: string[]): boolean =>
  eventsOf(events, "lookup").some(
    ({ key, table }) =>
      comesFrom(key, { path: path.with(-1, ANY) }) && labels.every((label) => listedIn(table).includes(label)),
  );

const isStoredApartFrom = (branches: At[], events: Event[], input: Input): boolean =>
  eventsOf(events, "write").some(
    ({ value, at }) => inputsOf(value).includes(input) && !branches.some((one) => isWithin(at, one)),
  );

/** Whether one earlier condition names every label, as `mode === "a" || mode === "b" ? mode : "a"` does. */
function isNarrowedBefore(events: Event[], at: At, input: Input, labels: string[]): boolean {
  const named = new Map<t.Node, Value[]>();
  for (const event of eventsOf(events, "compare")) {
    if (isWithin(event.at, at) && !(at.node.type === "IfStatement" && contains(at.node.test, event.at.node))) break;
    if (event.logging || !inputsOf(event.subject).includes(input)) continue;
    const ancestors = ancestorsOf(event.at);
    const condition = ancestors[ancestors.findLastIndex(({ type }) => type !== "LogicalExpression") + 1];
    if (condition) addTo(named, condition, event.other);
  }
  return [...named.values()].some((values) => labels.every((label) => values.includes(label)));
}

/** Whether a value that no branch names is sure to end in an error, as after `if (!unitOf(args.unit)) throw`. */
function endsInError(trace: Trace, { path }: Input): boolean {
  const run = runWithSample(trace, new Evaluator({ path, text: "noSuchValue", affixes: [], isFilePath: false }));
  return !run.cutShort && optionsOf(run.result).every((one) => isSureError(one) || tellsOfFailure(one));
}

/** `held` is the schema that something holds the arguments to. */
export function discriminantsOf(trace: Trace, held: Schema | undefined): Discriminant[] {
  const { events } = trace;
  const groups = new Map<string, { input: Input; callers: At[]; labels: Set<string>; statements: Map<t.Node, At> }>();
  for (const event of eventsOf(events, "compare")) {
    const { subject, other, at, logging } = event;
    const [input, ...others] = inputsOf(subject);
    if (!input || others.length > 0 || logging || typeof other !== "string" || other === "") continue;
    const branch = input.path.length > 0 ? branchOf(event) : undefined;
    if (!branch) continue;
    const key = `${at.file.path}:${branch.owner.start}${pathKey(input.path)}`;
    const group = groups.get(key) ?? { input, callers: placesOf(event), labels: new Set(), statements: new Map() };
    groups.set(key, group);
    group.labels.add(other);
    group.statements.set(branch.statement.node, branch.statement);
  }
  return [...groups.values()].flatMap(({ input, callers, labels, statements }) => {
    const [at, ...later] = [...statements.values()] as [At, ...At[]];
    if ([...labels].every((label) => SPELLS_VALUE.test(label))) return [];
    if (labels.size < 2 || (at.node.type === "IfStatement" && later.length === 0)) return [];
    const end = later.findLast(({ node }) => !contains(at.node, node)) ?? at;
    const otherwise = otherwiseOf(end);
    const isScreened =
      isListed(events, input) ||
      isListedInSweep(events, input, [...labels]) ||
      isNarrowedBefore(events, at, input, [...labels]);
    const isOpen = otherwise !== "refused" && !isScreened && (!held || acceptsText(held, input.path, ["other"]));
    return {
      ...argumentAt(at, input),
      labels: [...labels],
      otherwise,
      isRefusedLater:
        isOpen &&
        (matchesNothing(end, callers) ||
          selectsParts([at, ...later], labels) ||
          (!lastBranchWorks(end) && endsInError(trace, input))),
      isScreened,
      isAlsoData:
        isPassedOn(events, input.path) ||
        (otherwise === "no-branch" && isStoredApartFrom([at, ...later], events, input)),
    };
  });
}
