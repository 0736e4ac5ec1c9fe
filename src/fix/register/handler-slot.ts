import type * as t from "@babel/types";
import type { GuardSlot } from "../../model/enforcement.js";
import type { Conversion, Replacement } from "../../model/register-call.js";
import type { Schema } from "../../schema/types.js";
import { ancestorsOf, boundNames, contains, isWithin, parentOf, statementOf, unwrap } from "../../syntax/ast.js";
import { headOf, parameterName } from "../../syntax/parameter.js";
import type { At } from "../../syntax/parse.js";
import { mentionsOf } from "../../syntax/names.js";

/** The handler, where it serves this tool alone and can see the schema. Any other is left to the SDK's own parse. */
function ownHandlerOf({ handler, entry }: Replacement): At<t.Function> | undefined {
  if (handler?.file !== entry.schema.file) return undefined;
  const { node } = handler;
  const [parent, grandparent, outer] = ancestorsOf(handler)
    .filter((one) => unwrap(one) === one)
    .reverse();
  const isBeside = (one: t.Node | undefined): boolean =>
    !!one &&
    one.type !== "ClassBody" &&
    (one === entry.holder || ("arguments" in one && one.arguments.includes(entry.holder as never)));
  if (isBeside(parent) || (parent?.type === "ObjectProperty" && isBeside(grandparent))) return handler;

  const [name, block] =
    parent?.type === "VariableDeclarator" ? [boundNames(parent.id)[0], outer] : [boundNames(node)[0], parent];
  const isInSight = contains(parentOf(statementOf(entry.schema)).node, node);
  if (!name || !block || block.type.startsWith("Export") || !isInSight) return undefined;
  const mentions = mentionsOf(name, block);
  return mentions.length === 2 && mentions.some((one) => contains(entry.holder, one)) ? handler : undefined;
}

/** The place at a handler's head where the Zod named `zod` can parse its arguments. */
export function handlerSlotOf(
  { call, into }: Conversion,
  replacement: Replacement,
  zod: string,
  schema: Schema,
): GuardSlot | undefined {
  const { tool } = replacement;
  const handler = ownHandlerOf(replacement);
  const before = handler && headOf(handler);
  if (!before) return undefined;
  const isCast = unwrap(parentOf(handler).node) === handler.node;
  return {
    before,
    tools: [{ tool, key: tool.name }],
    name: { literal: tool.name },
    args: [parameterName(handler, "args", "input")],
    handler,
    checker: { kind: "inline", zod, schema, isTypedByCall: !isCast && into === "call" && isWithin(handler, call.at) },
    refusal: { how: "throw" },
  };
}
