import type { Step } from "../../model/explanation.js";
import { isCall } from "../../syntax/ast.js";
import { excerpt, locate, type At } from "../../syntax/parse.js";

export const step = (at: At, text: string): Step => ({ ...locate(at), text });

/** The code of what a call calls, quoted. */
export function calleeOf({ file, node }: At): string {
  const callee = isCall(node) || node.type === "NewExpression" ? node.callee : node;
  return `\`${excerpt({ file, node: callee })}\``;
}

/** A loop, or a helper that is called twice, passes one place several times. */
export const distinct = (steps: Step[]): Step[] => [
  ...new Map(steps.map((one) => [`${one.file}:${one.line} ${one.text}`, one])).values(),
];
