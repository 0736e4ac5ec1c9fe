import type { Refusal } from "../../model/enforcement.js";
import { ancestorsOf, contains, isFunction, isWithin } from "../../syntax/ast.js";
import type { Machine } from "../../interpret/machine.js";
import { walk } from "../../syntax/walk.js";
import { declaredIn, mentionsAny } from "./blocks.js";
import { positionsOf, type Followed, type Step } from "./follow.js";
import type { Handled, Pairing } from "./pairing.js";
import { payloadOf } from "../providers/index.js";
import { formReaching, formsOfType } from "./refusal-form.js";
import { repeatedResult } from "./repeated-result.js";
import { replacedResult } from "./replaced-result.js";

/** How a refusal gets to the model. With `throw`, the code's own `catch` makes a result of it. With `abort`, nothing does. */
export type Answer = Exclude<Refusal, { how: "error-result" | "task-error" }> | { how: "abort" };

/** The worst first. */
export const RANKS: Answer["how"][] = ["abort", "assign", "return", "replace", "repeat", "throw"];

function catchAnswers(step: Step, { results }: Followed): boolean {
  for (const [frame, at] of positionsOf(step)) {
    const attempt = ancestorsOf(at).findLast(
      (node) => isFunction(node) || (node.type === "TryStatement" && node.handler && contains(node.block, at.node)),
    );
    if (attempt?.type !== "TryStatement" || !attempt.handler) continue;
    const errors = declaredIn([attempt.handler]);
    const resultFollows =
      results.length > 0 && !results.some((result) => isWithin(result.at, { ...at, node: attempt }));
    const hasLoop = ancestorsOf(at).some((node) => /^(?:For|While)/.test(node.type) && contains(attempt, node));
    let answers = false;
    walk(attempt.handler.body, (node) => {
      const handsOn = node.type === "AssignmentExpression" || (node.type === "ReturnStatement" && frame.depth > 0);
      const carrier = payloadOf({ ...at, node })?.property ?? (handsOn && resultFollows ? node : undefined);
      answers ||= carrier !== undefined && mentionsAny(carrier, errors);
    });
    return answers && !hasLoop;
  }
  return false;
}

function returnedRefusal(m: Machine, pairing: Pairing, { at, frame }: Step, { name }: Followed): Answer | undefined {
  const owner = frame.callee?.at.node;
  if (!owner || !isFunction(owner) || owner.generator) return undefined;
  const form = formReaching(
    m,
    pairing,
    name,
    { nodes: [at.node], isReturned: true },
    formsOfType(at, owner.returnType),
  );
  return form && { how: "return", form };
}

/** The best way for a guard before a statement to answer. `passing` are the tools whose calls reach it. */
export function answerAt(m: Machine, pairing: Pairing, step: Step, passing: Handled[]): Answer {
  const { call } = passing[0] as Handled;
  if (catchAnswers(step, call)) return { how: "throw" };
  if (call.results.length === 0) return { how: "abort" };
  return (
    repeatedResult(step, call) ??
    replacedResult(m, pairing, step, passing) ??
    returnedRefusal(m, pairing, step, call) ??
    repeatedResult(step, call, true) ?? { how: "abort" }
  );
}
