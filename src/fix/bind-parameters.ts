import type * as t from "@babel/types";
import { openQuote } from "../facts/text-flow.js";
import type { TextEdit } from "../model/change.js";
import type { Query } from "../model/usage.js";
import { isCall } from "../syntax/ast.js";
import { endOf, startOf, textOf } from "../syntax/parse.js";
import { insertAt, splice } from "./text/edits.js";

/** Other statements take no parameters, nor do several in one string. */
const TAKES_PARAMETERS = /^\s*(?:select|insert|update|delete|with)\s[^;]*;?\s*$/i;
const BEFORE_VALUE = /(?:[=<>]|\bi?like|\bvalues\s*\((?:[^()]*,)?)\s*$/i;
/** Operators that end as a comparison does. Bare text after one is a number or a name, and a parameter would be text. */
const OTHER_OPERATOR = /(?:[-#@>|]>|<<)\s*$/;
const AFTER_VALUE = /^(?:[\s,);]|$)/;

/** The span of `${value}`, with its quotes, where it is all of one value in the statement. */
function valueSpan({ quasis }: t.TemplateLiteral, index: number): [number, number] | undefined {
  const before = quasis
    .slice(0, index + 1)
    .map(({ value }) => value.raw)
    .join("_");
  const [previous, next] = [quasis[index], quasis[index + 1]] as [t.TemplateElement, t.TemplateElement];
  const quote = Number(before.endsWith("'") && next.value.raw.startsWith("'"));
  const [head, tail] = [before.slice(0, before.length - quote), next.value.raw.slice(quote)];
  const isPlain =
    BEFORE_VALUE.test(head) &&
    (quote > 0 || !OTHER_OPERATOR.test(head)) &&
    !openQuote(head, "'\"") &&
    AFTER_VALUE.test(tail) &&
    (tail !== "" || next.tail);
  return isPlain ? [endOf(previous) - quote, startOf(next) + quote] : undefined;
}

/** Moves the text arguments in a query's template into bound parameters, where all that is injected is among them. */
export function bindParameters({ at, driver, texts, injected }: Query): TextEdit[] | undefined {
  const { file, node } = at;
  const [template, given, ...rest] = isCall(node) ? node.arguments : [];
  if (template?.type !== "TemplateLiteral") return undefined;
  const sql = template.quasis.map(({ value }) => value.raw).join("_");
  // Only `pg` numbers its parameters, so only there can new ones follow those that the call has.
  const list = driver === "pg" && given?.type === "ArrayExpression" ? given.elements : undefined;
  const last = list?.at(-1);
  if (rest.length > 0 || (given && (!last || list?.some((item) => item?.type === "SpreadElement")))) return undefined;
  if (!TAKES_PARAMETERS.test(sql) || /--|\/\*/.test(sql) || (driver === "mysql2" && sql.includes("?")))
    return undefined;

  const bound = template.expressions.flatMap((expression, index) => {
    const span = texts.includes(index) ? valueSpan(template, index) : undefined;
    return span ? [{ span, index, code: textOf({ file, node: expression }) }] : [];
  });
  if (injected.length === 0 || !injected.every((index) => bound.some((one) => one.index === index))) return undefined;
  const values = bound.map(({ code }) => code).join(", ");
  return [
    ...bound.map(({ span }, index) =>
      splice(file, ...span, driver === "pg" ? `$${(list?.length ?? 0) + index + 1}` : "?"),
    ),
    last ? insertAt(file, endOf(last), `, ${values}`) : insertAt(file, endOf(template), `, [${values}]`),
  ];
}
