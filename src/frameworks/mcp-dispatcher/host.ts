import type * as t from "@babel/types";
import { functionOf } from "../../facts/followable.js";
import { contains, isFunction } from "../../syntax/ast.js";
import { stackOf, type Event } from "../../interpret/events.js";
import { endOf, startOf, type At } from "../../syntax/parse.js";
import { optionsOf } from "../../interpret/values.js";
import type { CallTrace, Dispatcher } from "./calls.js";

/** A function that every call passes through, with the statement that a guard in it would go before. */
export interface Host {
  owner: At<t.Function>;
  at: At;
}

function statementFor(block: t.BlockStatement, firstUse: number, traces: CallTrace[]): t.Statement | undefined {
  const allReach = (node: t.Node | undefined): boolean => !!node && traces.every(({ reached }) => reached.has(node));
  const last = block.body.find((statement, index) => endOf(statement) > firstUse || !allReach(block.body[index + 1]));
  const inner = last?.type === "TryStatement" ? last.block : last?.type === "BlockStatement" ? last : undefined;
  const mayEnter =
    inner && last === block.body.at(-1)
      ? allReach(inner.body[0])
      : inner && firstUse < endOf(inner) && allReach(inner.body[0]);
  return (inner && mayEnter && statementFor(inner, firstUse, traces)) || last;
}

function hostIn(owner: At<t.Function>, firstUse: number, traces: CallTrace[], mayThrow: boolean): Host[] {
  const { body } = owner.node;
  const innermost = body.type === "BlockStatement" ? statementFor(body, firstUse, traces) : body;
  const isAround = (statement: t.Node): boolean => innermost !== undefined && contains(statement, innermost);
  const node = mayThrow && body.type === "BlockStatement" ? body.body.find(isAround) : innermost;
  // A use in the parameters, as in `({ params: { arguments: { id } } })`, comes before any statement.
  return node && traces.every(({ reached }) => reached.has(node)) ? [{ owner, at: { file: owner.file, node } }] : [];
}

/**
 * The functions that all of the first uses have on their stacks, outermost first.
 * Where a refusal may have to be thrown past the handler's `catch`, the guard stays outside its `try`.
 */
export function hostsOf({ handler, takesTasks }: Dispatcher, firstUses: Event[], traces: CallTrace[]): Host[] {
  const stacks = firstUses.map(stackOf);
  const [model = []] = stacks;
  const hosts: Host[] = [];
  for (const [depth, { frame }] of model.entries()) {
    const owner = frame.callee?.at;
    const steps = stacks.map((stack) => stack[depth]);
    const isShared = steps.every(
      (step) => step?.frame.callee?.at.node === owner?.node && step?.frame.site?.node === frame.site?.node,
    );
    if (!owner || !isFunction(owner.node) || !isShared) break;
    const inside = steps.flatMap((step) => (step && contains(owner.node, step.at.node) ? [startOf(step.at.node)] : []));
    hosts.push(
      ...hostIn(
        owner as At<t.Function>,
        inside.reduce((a, b) => Math.min(a, b), Infinity),
        traces,
        takesTasks,
      ),
    );
  }
  if (stacks.length > 0) return hosts;
  const owner = functionOf(optionsOf(handler)[0]);
  return owner ? hostIn(owner, Infinity, traces, takesTasks) : [];
}
