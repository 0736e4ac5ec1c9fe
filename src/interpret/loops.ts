import type * as t from "@babel/types";
import { hasHoles } from "./holes.js";
import {
  isPrimitive,
  mapOptions,
  mayBeMissing,
  MISSING,
  optionsOf,
  present,
  settled,
  unknown,
  type Value,
} from "./values.js";
import { textOf, type At } from "../syntax/parse.js";
import { isCall, lastName } from "../syntax/ast.js";
import { hasNode, walk } from "../syntax/walk.js";
import { evaluate } from "./expressions.js";
import { eachOnce, isAnyNamed, unlikeItems } from "./likeness.js";
import { atOf, type Machine } from "./machine.js";
import type { JumpTarget } from "./frames.js";
import { getMember } from "./members.js";
import { followsHandler } from "./writes.js";
import { entriesOf, itemsOf } from "./iteration.js";
import { compare, test } from "./operators.js";
import { bind } from "./patterns.js";
import type { Scope } from "./scope.js";
import { branches, execute, executeBlock } from "./statements.js";
import { writeVariable } from "./variables.js";
import { perObject } from "../workspace/cache.js";

const MOST_ROUNDS = 20_000;
/** A loop with fewer rounds is cheap to run in full. */
const LEAST_CAP = 10;

export function withTarget(
  m: Machine,
  kind: JumpTarget["kind"],
  label: string | undefined,
  run: (target: JumpTarget) => boolean,
): boolean {
  const { frame, since } = m;
  const [exits, returns] = [frame.exits, frame.returns.length];
  const target = { kind, label, broke: false, continued: false };
  frame.targets.push(target);
  const goesOn = run(target);
  frame.targets.pop();
  const leftFurther = frame.returns.length > returns || frame.targets.some((outer) => outer.broke || outer.continued);
  if (!leftFurther) [m.since, frame.exits] = [since, exits];
  return goesOn || target.broke;
}

export function jump(m: Machine, node: t.BreakStatement | t.ContinueStatement): false {
  const isBreak = node.type === "BreakStatement";
  const target = m.frame.targets.findLast(({ kind, label }) =>
    node.label ? label === node.label.name : kind === "loop" || (isBreak && kind === "switch"),
  );
  if (target) target[isBreak ? "broke" : "continued"] = true;
  m.frame.exits++;
  return false;
}

/** Runs a loop's body once, and tells whether another round can follow. */
function runRound(m: Machine, scope: Scope, body: t.Statement, target: JumpTarget): boolean {
  const { since } = m;
  const returns = m.frame.returns.length;
  target.continued = false;
  const goesOn = execute(m, scope, body) || target.continued;
  if (!target.broke && m.frame.returns.length === returns) m.since = since;
  return goesOn;
}

function iterate(m: Machine, scope: Scope, node: t.ForXStatement, target: JumpTarget): boolean {
  const [at, source] = [atOf(scope, node.right), evaluate(m, scope, node.right)];
  const keyOfEntry = (entry: Value): Value =>
    mapOptions(entry, (one) => (one === MISSING ? one : getMember(m, at, one, 0)));
  const items = node.type === "ForInStatement" ? entriesOf(m, at, source).map(keyOfEntry) : itemsOf(m, at, source);
  const { left } = node;
  const run = (item: Value): boolean => {
    const inner = scope.block();
    const value = node.type === "ForOfStatement" && node.await ? settled(item) : item;
    if (left.type !== "VariableDeclaration") bind(m, inner, left, value, "assign");
    else for (const { id } of left.declarations) bind(m, inner, id, value, left.kind === "var" ? "var" : "let");
    return runRound(m, inner, node.body, target);
  };
  const unlike = unlikeItems(m, items);
  const isOneByOne = m.request?.isExhaustive || unlike.some((item) => isAnyNamed(m, item));
  for (const item of isOneByOne ? eachOnce(unlike) : unlike) {
    if (mayBeMissing(item)) m.perhaps(() => run(present(item)));
    else if (!run(item)) return false;
  }
  return true;
}

/** The variables that a loop counts with, as in `i++`, `i += 2` or `i = i + 1`. */
const countersOf = perObject((loop: t.Node): Set<string> => {
  const counters = new Set<string>();
  walk(loop, (node) => {
    const isStep =
      node.type === "AssignmentExpression" && (node.operator !== "=" || node.right.type === "BinaryExpression");
    const target = isStep ? node.left : node.type === "UpdateExpression" ? node.argument : undefined;
    if (target?.type === "Identifier") counters.add(target.name);
  });
  return counters;
});

/** Lets one round stand for any number of them, by making the loop's counters unknown. Tells whether it has any. */
function forgetCounters(m: Machine, scope: Scope, loop: t.Loop): boolean {
  if (followsHandler(m)) return false;
  const counters = [...countersOf(loop)].filter((name) =>
    optionsOf(scope.find(name)?.value).some((value) => typeof value === "number"),
  );
  for (const name of counters)
    writeVariable(m, scope, name, unknown(atOf(scope, loop), "its rounds cannot be counted"));
  return counters.length > 0;
}

/** As in `do { … } while (++i)`. */
const isCountingUp = (node: t.Node): boolean => node.type === "UpdateExpression" && node.operator === "++";

/** Whether a loop waits for something in each round, and goes on up to a limit or while there is work, not through a list. */
const isOfTurns = ({ file, node }: At<Exclude<t.Loop, t.ForXStatement>>): boolean =>
  !!node.test &&
  /^(?!.*\.(?:length|size)\b)(?:.*(?:max|limit)|[\w.]+\(\)$)/is.test(textOf({ file, node: node.test })) &&
  /\bawait\b/.test(textOf({ file, node: node.body }));

const isConstant = (node: t.Node): boolean => node.type === "NumericLiteral" || /^[A-Z_]+$/.test(lastName(node) ?? "");

/** As `page < 50`, which only keeps a loop that ends in another way from going on for ever. Its rounds must be alike. */
const hasCap = perObject(({ test: limit, body }: Exclude<t.Loop, t.ForXStatement>): boolean => {
  if (limit?.type !== "BinaryExpression" || limit.operator[0] !== "<" || limit.left.type !== "Identifier") return false;
  const isCounter = (one: t.Node): boolean => one.type === "Identifier" && one.name === lastName(limit.left);
  const tellsRoundsApart = (one: t.Node): boolean =>
    isCall(one)
      ? /tool$/i.test(lastName(one.callee) ?? "")
      : one.type === "BinaryExpression" && one.operator !== "+" && isCounter(one.left) && isConstant(one.right);
  return limit.right.type === "NumericLiteral" && limit.right.value >= LEAST_CAP && !hasNode(body, tellsRoundsApart);
});

function repeat(m: Machine, outer: Scope, node: Exclude<t.Loop, t.ForXStatement>, target: JumpTarget): boolean {
  let scope = outer.block();
  const { init, update } = node.type === "ForStatement" ? node : { init: undefined, update: undefined };
  if (init?.type === "VariableDeclaration") execute(m, scope, init);
  else if (init) evaluate(m, scope, init);
  const returns = m.frame.returns.length;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const isUntested = !node.test || (round === 0 && node.type === "DoWhileStatement");
    const truth = isUntested || test(m, atOf(scope, node), evaluate(m, scope, node.test as t.Expression));
    if (truth === false) return true;
    const { risks } = m;
    if (truth === undefined) {
      forgetCounters(m, scope, node);
      m.perhaps(() => runRound(m, scope, node.body, target));
      return true;
    }
    if (!runRound(m, scope, node.body, target)) return false;
    // A loop that only something unknown ends has shown all that it does after one round.
    const isEndless = !node.test || node.test.type === "BooleanLiteral" || isCountingUp(node.test);
    const mayHaveLeft = target.broke || m.frame.returns.length > returns;
    const mayHaveEnded = mayHaveLeft || m.risks > risks;
    if (mayHaveEnded && (isEndless || (m.request && round > 0 && m.risks > risks && !update))) break;
    if (mayHaveLeft && round > 0 && hasCap(node)) break;
    // An agent's turns are all alike, and each would run every tool.
    if (mayHaveLeft && !m.request && isOfTurns(atOf(scope, node))) break;
    // Each round has its own copy of the loop's variables, for the closures made in it.
    const next = outer.block();
    for (const [name, binding] of scope.bindings) next.bindings.set(name, { ...binding });
    scope = next;
    if (update) evaluate(m, scope, update);
  }
  if (forgetCounters(m, scope, node)) m.perhaps(() => runRound(m, scope, node.body, target));
  return true;
}

export function executeLoop(m: Machine, scope: Scope, node: t.Loop, label: string | undefined): boolean {
  return withTarget(m, "loop", label, (target) =>
    node.type === "ForOfStatement" || node.type === "ForInStatement"
      ? iterate(m, scope, node, target)
      : repeat(m, scope, node, target),
  );
}

/** Where each case starts, if all are literals: a dispatcher's switch can have thousands. */
const indexCases = perObject((node: t.SwitchStatement): Map<Value, number> | undefined => {
  const isPlain = node.cases.every((one) => !one.test || one.test.type === "StringLiteral");
  const entries = node.cases.flatMap((one, index): [Value, number][] =>
    one.test?.type === "StringLiteral" ? [[one.test.value, index]] : [],
  );
  return isPlain ? new Map(entries.reverse()) : undefined;
});

/** The cases at which the switch may start. -1 is past its end. */
function entryPoints(m: Machine, scope: Scope, node: t.SwitchStatement): number[] {
  const subject = evaluate(m, scope, node.discriminant);
  const otherwise = (): number => node.cases.findIndex((one) => !one.test);
  const index = isPrimitive(subject) && !hasHoles(String(subject)) ? indexCases(node) : undefined;
  if (index) return [index.get(subject) ?? otherwise()];
  const [at, entries] = [atOf(scope, node), [] as number[]];
  for (const [position, { test: label }] of node.cases.entries()) {
    const verdict = label ? compare(m, at, subject, evaluate(m, scope, label)) : false;
    if (verdict !== false) entries.push(position);
    if (verdict) return entries;
  }
  return [...entries, otherwise()];
}

export function executeSwitch(m: Machine, outer: Scope, node: t.SwitchStatement): boolean {
  const entries = entryPoints(m, outer, node);
  const runFrom = (start: number): boolean => {
    const scope = outer.block();
    for (let index = start; index >= 0 && index < node.cases.length; index++) {
      if (index > start && entries.includes(index)) return false;
      if (!executeBlock(m, scope, node.cases[index]?.consequent ?? [])) return false;
    }
    return true;
  };
  return withTarget(m, "switch", undefined, () => {
    if (entries.length === 1) return runFrom(entries[0] as number);
    return branches(m, () => entries.map((start) => m.perhaps(() => runFrom(start))).includes(true));
  });
}
