import type * as t from "@babel/types";
import { stackOf, type Event, type EventOf } from "../interpret/events.js";
import { is, isPrimitive, optionsOf, type Opaque, type Value } from "../interpret/values.js";
import { ancestorsOf, boundNames, contains, exitOf, isCall, isFunction, lastName, unwrap } from "../syntax/ast.js";
import { textOf, type At } from "../syntax/parse.js";
import { referencesTo } from "../syntax/references.js";
import { functionName } from "./sinks/sink.js";

// Whether a refusal hangs on a test, as far as the code around the test tells.

/** "Error", "invalid", "unknown" and "unsupported", in the other languages that servers most often answer in. */
export const FOREIGN_ERROR = [
  "错误|錯誤|无效|無效|未知|不支持",
  "エラー|無効|不明な",
  "오류|잘못된|알 수 없는",
  "ошибка|неверн|неизвестн",
  "fehler|ungültig|unbekannt",
  "erreur|inconnu|errore|erro:|inválid|desconocid|desconhecid",
].join("|");
const COMPLAINS = new RegExp(
  String.raw`\berr\(|error|invalid|fail|must|expected|required|should|cannot|(?:success|ok|valid|allowed|safe): false|${FOREIGN_ERROR}`,
  "i",
);
/** These ask the machine or the size, and say nothing of what a value is or holds. */
const ASKS_NO_FORM =
  /^(?:fs|graceful-fs|fs-extra|child_process|execa|Buffer|Bun|Deno|JSON|Math\.(?:min|max)|Object\.(?:keys|entries|values)|util)\b/;

export const isAboutMachine = (callee: Value): boolean => ASKS_NO_FORM.test(functionName(callee));

export const asksNoForm = ({ origin }: Opaque): boolean =>
  origin.op === "call" ? isAboutMachine(origin.callee) : origin.op === "member" && origin.key === "length";

/** An event's place, after those of the calls that led to it. */
export function placesOf(event: Event): At[] {
  const stack = stackOf(event).map(({ at }) => at);
  return stack.length > 0 ? stack : [event.at];
}

const laterUsesOf = ({ file }: At, { id, end }: t.VariableDeclarator): At[] =>
  boundNames(id)
    .flatMap((name) => referencesTo({ file, node: id }, name))
    .filter((use) => (use.node.start ?? 0) > (end ?? 0));

/** Whether the answer of the expression at the end of `places` decides on a refusal. `isGood` is its answer for a good value. */
export function decidesRefusal(places: At[], isGood: boolean): boolean {
  const at = places.at(-1);
  if (!at) return false;
  const inCaller = (answer: boolean): boolean => decidesRefusal(places.slice(0, -1), answer);
  const refuses = (branch: t.Node | null | undefined): boolean => {
    const last = branch?.type === "BlockStatement" ? branch.body.at(-1) : branch;
    const text = last ? textOf({ ...at, node: last }) : "";
    const answer = last?.type === "ReturnStatement" ? last.argument : undefined;
    if (answer?.type === "BooleanLiteral") return inCaller(!answer.value);
    if (answer?.type === "NullLiteral") return inCaller(true);
    // An error is returned, or added to a list.
    const isAnswer = last?.type === "ReturnStatement" || last?.type === "ExpressionStatement";
    return (
      exitOf(last) === "throw" ||
      (isAnswer && !/\bawait\b|^(?:this\.)?(?:console|log(?:ger)?)\./.test(text) && COMPLAINS.test(text))
    );
  };
  if (at.node.type === "SwitchStatement") return refuses(at.node.cases.find(({ test }) => !test)?.consequent.at(-1));
  const ancestors = ancestorsOf(at);
  // `new URL(text)` answers by throwing.
  if (at.node.type === "NewExpression" || /^(?:BigInt|JSON\.parse)\(/.test(textOf(at))) {
    const { block, handler } = ancestors.findLast((node) => node.type === "TryStatement") ?? {};
    return !!block?.body[0] && contains(block.body[0], at.node) && refuses(handler?.body);
  }
  for (let node = ancestors.pop(); node; node = ancestors.pop()) {
    if (node.type === "ReturnStatement" || isFunction(node)) return inCaller(isGood);
    if (node.type === "VariableDeclarator")
      return laterUsesOf(at, node).some((use) => decidesRefusal(places.with(-1, use), isGood));
    // An `ok` whose answer is wanted makes a tool's result.
    const asserts =
      ancestors.at(-1)?.type === "ExpressionStatement" ? /^(?:assert|invariant|ok)$/ : /^(?:assert|invariant)$/;
    if (isCall(node)) return isGood && asserts.test(lastName(node.callee) ?? "");
    if (node.type === "IfStatement" || node.type === "ConditionalExpression") {
      if (!contains(node.test, at.node)) {
        if (node.type === "IfStatement") return false;
        continue;
      }
      const block = ancestors.at(-1);
      const rest = block?.type === "BlockStatement" && exitOf(node.consequent) === "return" && block.body.at(-1);
      return refuses(isGood ? (node.alternate ?? (rest && exitOf(rest) === "throw" ? rest : null)) : node.consequent);
    }
    if (node.type === "BinaryExpression" && /["']undefined["']/.test(textOf({ ...at, node }))) return false;
    if (node.type === "BinaryExpression" && /==\s*(?:0|null|undefined|false)$/.test(textOf({ ...at, node })))
      isGood = !isGood;
    if (node.type === "UnaryExpression" || node.type === "BinaryExpression")
      isGood = isGood !== (node.operator[0] === "!");
    else if (!/^(?:Await|Logical|(?:Optional)?Member)Expression$/.test(node.type) && unwrap(node) === node)
      return false;
  }
  return false;
}

/** Whether the answer of an expression may end up in a condition, here or in a caller. */
export function mayBeTested(at: At): boolean {
  for (const node of ancestorsOf(at).toReversed()) {
    const condition = node.type === "ForOfStatement" ? node.right : "test" in node && node.test;
    if (condition && contains(condition, at.node)) return true;
    if (node.type === "VariableDeclarator") return laterUsesOf(at, node).some(mayBeTested);
    // What is only put into a result or a text decides nothing.
    if (/^(?:ObjectExpression|TemplateLiteral)$/.test(node.type)) return false;
    if (node.type === "ExpressionStatement") return /^(?:assert|invariant)|^[\w.]+ = /.test(textOf({ ...at, node }));
    if (node.type === "ReturnStatement" || isFunction(node)) return true;
    if (isCall(node) && !contains(node.callee, at.node) && lastName(node.callee) === "stringify") return false;
  }
  return false;
}

export interface RefusedAnswer {
  subject: Value;
  answer: boolean;
}

/** What the condition of an `if` asks about, each with the answer that is refused: `a` and false for `if (!a) throw`. */
export function refusedAnswersOf(event: EventOf<"test">): RefusedAnswer[] {
  const { node } = event.at;
  if (node.type !== "IfStatement" || event.logging) return [];
  const places = placesOf(event).with(-1, { ...event.at, node: node.test });
  const unwrapped = (value: Value, answer: boolean): RefusedAnswer[] =>
    optionsOf(value).flatMap((subject) => {
      const origin = is(subject, "opaque") && subject.origin.op === "operator" ? subject.origin : undefined;
      const [first, second] = origin?.operands ?? [];
      if (origin && /^!+$/.test(origin.operator)) return unwrapped(first, answer !== (origin.operator === "!"));
      if (origin && /^[=!]==?$/.test(origin.operator) && !second)
        return unwrapped(first, answer !== (origin.operator[0] === "="));
      return isPrimitive(subject) ? [] : { subject, answer };
    });
  return [true, false].flatMap((isGood) => (decidesRefusal(places, isGood) ? unwrapped(event.value, !isGood) : []));
}
