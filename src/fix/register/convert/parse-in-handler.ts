import type * as t from "@babel/types";
import type { TextEdit } from "../../../model/change.js";
import { replace } from "../../text/edits.js";
import { insertStatements, statementsFrom } from "../../text/insert-statements.js";
import { moveReferences } from "../../text/move-references.js";
import { isReassigned } from "../../../syntax/chains.js";
import { claimName, mentionsOf, namesIn } from "../../../syntax/names.js";
import type { Schema } from "../../../schema/types.js";
import { ancestorsOf, boundNames, contains, isFunction, unwrap } from "../../../syntax/ast.js";
import { endOf, startOf, textOf, type At } from "../../../syntax/parse.js";
import { is } from "../../../interpret/values.js";
import { walk } from "../../../syntax/walk.js";
import { statementOf } from "../call-edits.js";
import { destructure, parameterOf, type Parameter } from "../../../frameworks/mcp-registration/parameter.js";
import { isPlainly } from "./plain-type.js";
import type { Replacement } from "./plan.js";

/** The handler, where it serves this tool alone and can see the schema. Any other is left to the SDK's own parse. */
export function ownHandlerOf({ registration: { handler }, entry }: Replacement): At<t.Function> | undefined {
  if (!is(handler, "function") || !isFunction(handler.at.node) || handler.at.file !== entry.schema.file)
    return undefined;
  const { file, node } = handler.at as At<t.Function>;
  const [parent, grandparent, outer] = ancestorsOf(handler.at)
    .filter((one) => unwrap(one) === one)
    .reverse();
  const isBeside = (one: t.Node | undefined): boolean =>
    !!one &&
    one.type !== "ClassBody" &&
    (one === entry.holder || ("arguments" in one && one.arguments.includes(entry.holder as never)));
  if (isBeside(parent) || (parent?.type === "ObjectProperty" && isBeside(grandparent))) return { file, node };

  const [name, block] =
    parent?.type === "VariableDeclarator" ? [boundNames(parent.id)[0], outer] : [boundNames(node)[0], parent];
  const isInSight = contains(ancestorsOf(statementOf(entry.schema)).at(-1) as t.Node, node);
  if (!name || !block || block.type.startsWith("Export") || !isInSight) return undefined;
  const mentions = mentionsOf(name, block);
  return mentions.length === 2 && mentions.some((one) => contains(entry.holder, one)) ? { file, node } : undefined;
}

/** Takes the casts off moved references, where they say no more than the schema. */
function dropCasts({ file, node: handler }: At<t.Function>, moved: TextEdit[], schema: Schema): TextEdit[] {
  const starts = new Set(moved.map(({ start }) => start));
  const edits: TextEdit[] = [];
  walk(handler.body, (node) => {
    if (node.type !== "TSAsExpression" || node.expression.type !== "Identifier") return;
    if (
      startOf(node) !== startOf(node.expression) ||
      !starts.has(startOf(node)) ||
      !isPlainly(node.typeAnnotation, schema)
    )
      return;
    const hasParentheses = node.extra?.parenStart === startOf(node) - 1 && file.text.startsWith(").", endOf(node));
    const extra = Number(hasParentheses && node !== handler.body && startOf(node) - 1 !== startOf(handler.body));
    if (extra) edits.push({ file: file.path, start: startOf(node) - 1, end: startOf(node), text: "" });
    edits.push({ file: file.path, start: endOf(node.expression), end: endOf(node) + extra, text: "" });
  });
  return edits;
}

function movedReferences({ file, node }: At<t.Function>, { head, code }: Parameter, to: string): TextEdit[] {
  // As a block of its own, the body has the references in its hoisted functions moved too.
  return moveReferences(file, node.body.type === "BlockStatement" ? [node.body] : statementsFrom(head), [code], to);
}

/**
 * Parses the arguments at the handler's head and points its code at the result.
 * `isTypedByCall` says that the SDK's types reach the parameter, which then needs none of its own.
 */
export async function parseInHandler(
  handler: At<t.Function>,
  { name, schema, isTypedByCall }: { name: string; schema: Schema; isTypedByCall: boolean },
): Promise<TextEdit[] | undefined> {
  const { file, node } = handler;
  const parameter = parameterOf(handler);
  if (!parameter) return undefined;
  const { whole, target, type, head } = parameter;
  const taken = namesIn(node);
  const args = target.type === "Identifier" ? target.name : claimName(taken, "args", "input");
  const validated = claimName(taken, "validated", "validatedArgs");
  const written = type && type.type !== "TSUnknownKeyword" && !isPlainly(type, schema) && textOf({ file, node: type });
  const parse = `${name}.parse(${args})`;
  const declaration = written === "any" ? `: any = ${parse}` : ` = ${parse}${written ? ` as ${written}` : ""}`;
  const edits = [replace({ file, node: whole }, type && !isTypedByCall ? `${args}: unknown` : args)];

  if (target.type === "ObjectPattern") {
    if (target.properties.length === 0) return undefined;
    const code = `const ${validated}${declaration};\n${destructure(parameter, node, validated)}`;
    return [...edits, ...(await insertStatements(head, code))];
  }
  // A parameter that is assigned to keeps its name and its type, so that every later value still fits.
  if (isReassigned(node.body, [args]))
    return insertStatements(head, `${args} = ${parse}${written && written !== "any" ? ` as ${written}` : ""};`);
  const moved = movedReferences(handler, parameter, validated);
  if (moved.length === 0) return undefined;
  const casts = written ? [] : dropCasts(handler, moved, schema);
  const statements = await insertStatements(head, `const ${validated}${declaration};`);
  const isInCast = ({ start }: TextEdit): boolean => casts.some((cast) => cast.start < start && start < cast.end);
  return [...edits, ...statements.filter((edit) => !isInCast(edit)), ...moved, ...casts];
}
