import type * as t from "@babel/types";
import { ancestorsOf, contains, isCall, isFunction, unwrap, walk } from "../../source/ast.js";
import { endOf, startOf, textOf, type At } from "../../source/parse.js";
import type { Answer } from "./answer.js";
import { declaredIn, listOf, mentionsAny, statementsAfter } from "./blocks.js";
import type { Followed, Step } from "./follow.js";
import { payloadOf } from "./providers.js";

const isLog = (at: At): boolean => /^(?:console|(?:this\.)?\w*log\w*)[.(]/i.test(textOf(at));

/** A statement that hands over a result can be repeated where nothing that the loop needs lies in what is then skipped. */
export function repeating({ at, frame }: Step, { results }: Followed): Answer | undefined {
  const { file } = at;
  const round = ancestorsOf(at).findLast((node) => isFunction(node) || /^(?:For|While|DoWhile)/.test(node.type));
  if (!round) return undefined;
  const skipped = [at.node, ...statementsAfter(at, round)];
  const unseen = declaredIn(skipped);
  for (const result of results.filter(
    (one) => one.frame === frame && skipped.some((node) => contains(node, one.at.node)),
  )) {
    const literal = result.at.node as t.ObjectExpression;
    const ancestors = ancestorsOf(result.at);
    const statement = ancestors.findLast((node) => node.type.endsWith("Statement") || isFunction(node));
    const isBody = statement === round && at.node.type !== "BlockStatement" && !at.node.type.endsWith("Statement");
    const giver = isBody ? at.node : statement;
    const isCallOut = giver?.type === "ExpressionStatement" && isCall(unwrap(awaited(giver.expression)));
    const isReturned = isBody || giver?.type === "ReturnStatement";
    if (!giver || !(isCallOut || isReturned)) continue;

    const replaced = literal.properties.filter(
      (one) => one === payloadOf(literal)?.property || textOf({ file, node: one }).startsWith("is_error"),
    );
    let isClosed = true;
    walk(giver, (node) => {
      if (replaced.some((one) => one === node)) return false;
      if (!replaced.some((one) => contains(node, one)) && mentionsAny(node, unseen)) isClosed = false;
      return replaced.some((one) => contains(node, one));
    });
    const isNeedless = (node: t.Node): boolean =>
      isLog({ file, node }) ||
      (node.type === "BreakStatement" &&
        ancestors.findLast((one) => /^(?:Switch|For|While)\w*Statement/.test(one.type))?.type === "SwitchStatement") ||
      node.type === "ContinueStatement" ||
      (mentionsAny(node, unseen) && !/\b(?:await|return|break)\b/.test(textOf({ file, node })));
    const isNeeded = (node: t.Node): boolean =>
      node.type === "ExpressionStatement" &&
      endOf(node) <= startOf(giver) &&
      /^[\w.]+(?:\.push\(|\+\+| \+= 1| = (?:true|false))/.test(textOf({ file, node })) &&
      !mentionsAny(node, unseen);
    const before = ancestors.flatMap((node) => listOf(node) ?? []).filter((node) => startOf(node) >= startOf(at.node));
    const after = isReturned ? [] : statementsAfter({ file, node: giver }, round);
    if (!isClosed || before.some(isNeeded) || !after.every(isNeedless)) continue;
    if (!isReturned && isFunction(round) && round.returnType && !/void/.test(textOf({ file, node: round.returnType })))
      continue;
    const exit = isReturned ? undefined : isFunction(round) ? "return" : "continue";
    return { how: "repeat", statement: giver, result: literal, exit };
  }
  return undefined;
}

const awaited = (node: t.Node): t.Node => (node.type === "AwaitExpression" ? node.argument : node);
