import type * as t from "@babel/types";
import {
  ancestorsOf,
  contains,
  isCall,
  isFunction,
  isLoop,
  propertyNamed,
  roundOf,
  unwrap,
  statementsOf,
} from "../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { walk } from "../../syntax/walk.js";
import type { Answer } from "./answer.js";
import { declaredIn, isLog, mentionsAny, statementsAfter } from "./blocks.js";
import type { Followed, Step } from "./follow.js";
import { payloadOf, type Payload } from "../providers/index.js";

/** Adding to a list, counting, or setting a flag. */
const BOOKKEEPING = /^[\w.]+(?:\.push\(|\+\+| \+= 1\b| = (?:true|false)\b)/;

function isCallStatement(node: t.Node): boolean {
  if (node.type !== "ExpressionStatement") return false;
  return isCall(unwrap(node.expression.type === "AwaitExpression" ? node.expression.argument : node.expression));
}

/** Whether a statement needs none of some variables, once its result's payload is replaced. */
function standsWithout(statement: t.Node, result: At<t.ObjectExpression>, variables: string[]): boolean {
  const { key, errorMark } = payloadOf(result) as Payload;
  const replaced: t.Node[] = [key, ...Object.keys(errorMark ?? {})].flatMap(
    (one) => propertyNamed(result.node, one) ?? [],
  );
  let stands = true;
  walk(statement, (node) => {
    if (replaced.some((one) => contains(node, one))) return !replaced.includes(node);
    stands &&= !mentionsAny(node, variables);
    return false;
  });
  return stands;
}

function repeatOf(
  at: At,
  result: At<t.ObjectExpression>,
  round: t.Node,
  unseen: string[],
  copiesCalls: boolean,
): Answer | undefined {
  const code = (node: t.Node): string => textOf({ ...at, node });
  const ancestors = ancestorsOf(result);
  const around = ancestors.findLast((node) => node.type.endsWith("Statement") || isFunction(node));
  const isArrowBody = around === round && !/Statement|Declaration/.test(at.node.type);
  const statement = isArrowBody ? at.node : around;
  const isReturned = isArrowBody || statement?.type === "ReturnStatement";
  if (!statement || !(isReturned || isCallStatement(statement))) return undefined;
  if (!standsWithout(statement, result, unseen)) return undefined;
  if (!isReturned && isFunction(round) && round.returnType && !code(round.returnType).includes("void"))
    return undefined;

  const breaks = ancestors.findLast((node) => node.type === "SwitchStatement" || isLoop(node));
  const isBookkeeping = (node: t.Node): boolean => BOOKKEEPING.test(code(node)) && !mentionsAny(node, unseen);
  const isNeedless = (node: t.Node): boolean =>
    isLog({ ...at, node }) ||
    node.type === "ContinueStatement" ||
    (node.type === "BreakStatement" && breaks?.type === "SwitchStatement") ||
    (mentionsAny(node, unseen) && !/\b(?:await|return|break)\b/.test(code(node)));
  const after = isReturned ? [] : statementsAfter({ ...at, node: statement }, round);
  const isCopied = (node: t.Node): boolean =>
    isBookkeeping(node) || (copiesCalls && isCallStatement(node) && !isNeedless(node) && !mentionsAny(node, unseen));
  if (!after.every((node) => isNeedless(node) || isCopied(node))) return undefined;
  const before = ancestors
    .flatMap((node) => statementsOf(node) ?? [])
    .filter((node) => startOf(node) >= startOf(at.node) && endOf(node) <= startOf(statement));
  // One that is given the arguments could be the tool's own work.
  const isShared = (node: t.Node): boolean => !/\.(?:args|arguments|input)\b/.test(code(node));
  const statements = [
    ...before.filter(isBookkeeping).filter(isShared),
    statement,
    ...after.filter(isCopied).filter(isShared),
  ];
  const exit = isReturned ? undefined : isFunction(round) ? "return" : "continue";
  return { how: "repeat", statements, result: result.node, exit };
}

/**
 * A statement that hands over a result can be repeated where nothing that the loop needs lies in what is then skipped.
 * With `copiesCalls`, the calls that follow it are repeated too.
 */
export function repeatedResult(
  { at, frame, variables }: Step,
  { results }: Followed,
  copiesCalls = false,
): Answer | undefined {
  const round = roundOf(at);
  if (!round) return undefined;
  const skipped = [at.node, ...statementsAfter(at, round)];
  const unseen = [...declaredIn(skipped), ...variables.flatMap(([name, part]) => (part === "args" ? [name] : []))];
  return results
    .filter((one) => one.frame === frame && payloadOf(one.at) && skipped.some((node) => contains(node, one.at.node)))
    .map((result) => repeatOf(at, result.at as At<t.ObjectExpression>, round, unseen, copiesCalls))
    .find(Boolean);
}
