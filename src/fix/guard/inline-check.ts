import type * as t from "@babel/types";
import j from "jscodeshift";
import type { TextEdit } from "../../model/change.js";
import type { GuardSlot, InlineChecker } from "../../model/enforcement.js";
import type { Schema } from "../../schema/types.js";
import { isReassigned } from "../../syntax/chains.js";
import { claimName, namesIn } from "../../syntax/names.js";
import { objectParameterOf } from "../../syntax/parameter.js";
import { endOf, startOf, textOf, type At } from "../../syntax/parse.js";
import { splice } from "../text/edits.js";
import { statementsFrom } from "../text/insert-statements.js";
import { moveReferences } from "../text/move-references.js";
import type { Check } from "./check.js";
import { declare, member, query, statement, verbatim, type Expression } from "./code.js";
import { isPlainly } from "./plain-type.js";

/** Takes the casts off moved references, where they say no more than the schema. */
function dropCasts({ file, node }: At<t.Function>, moved: TextEdit[], schema: Schema): TextEdit[] {
  if (file.language !== "ts") return [];
  const starts = new Set(moved.map(({ start }) => start));
  const casts = query(node).find(j.TSAsExpression, { expression: { type: "Identifier" } });
  return (casts.nodes() as t.TSAsExpression[])
    .filter((cast) => starts.has(startOf(cast)) && isPlainly(cast.typeAnnotation, schema))
    .flatMap((cast) => {
      const [start, end] = [startOf(cast), endOf(cast)];
      const hasParentheses = cast.extra?.parenStart === start - 1 && file.text.startsWith(").", end);
      return hasParentheses && start - 1 !== startOf(node.body)
        ? [splice(file, start - 1, start), splice(file, endOf(cast.expression), end + 1)]
        : [splice(file, endOf(cast.expression), end)];
    });
}

/** `const validated = Schema.parse(args)`. Undefined where the handler makes no use of its arguments. */
export function inlineCheck(slot: GuardSlot, { zod, schema, isTypedByCall }: InlineChecker): Check | undefined {
  const { before, handler, args } = slot;
  const parameter = handler && objectParameterOf(handler);
  if (!handler || !parameter) return undefined;
  const { file, node } = handler;
  const { target, type } = parameter;
  const validated = claimName(namesIn(node), "validated", "validatedArgs");
  const keptType = type && type.type !== "TSUnknownKeyword" && !isPlainly(type, schema) && textOf({ file, node: type });

  const parse = j.callExpression(member(zod, "parse"), [j.identifier(args[0])]);
  const cast = (name: string): Expression => j.tsAsExpression(parse, j.tsTypeReference(verbatim(name) as j.Identifier));
  const value = keptType && keptType !== "any" ? cast(keptType) : parse;
  const check = {
    statement: declare(validated, value, keptType === "any" ? j.tsTypeAnnotation(j.tsAnyKeyword()) : null),
    data: validated,
    annotation: type && !isTypedByCall ? ": unknown" : "",
    edits: [],
  };
  if (target.type === "ObjectPattern") return target.properties.length > 0 ? check : undefined;
  // A parameter that is assigned to keeps its name and its type, so that every later value still fits.
  if (isReassigned(node.body, args))
    return { statement: statement`${j.identifier(args[0])} = ${value};`, data: args[0], edits: [] };
  // As a block of its own, the body has the references in its hoisted functions moved too.
  const statements = node.body.type === "BlockStatement" ? [node.body] : statementsFrom(before);
  const moved = moveReferences(file, statements, args, validated);
  if (moved.length === 0) return undefined;
  return { ...check, edits: [...moved, ...(keptType ? [] : dropCasts(handler, moved, schema))] };
}
