import type { Tool } from "../model/site.js";
import { ancestorsOf, propertyNamed } from "../syntax/ast.js";

/** Whether a tool is one of Anthropic's with `strict: true`, whose schema may have fewer keywords. */
export function isAnthropicStrict({ at }: Tool): boolean {
  const definition = [...ancestorsOf(at), at.node].findLast((node) => node.type === "ObjectExpression");
  const strict = definition && propertyNamed(definition, "strict");
  const isStrict =
    strict?.type === "ObjectProperty" && !(strict.value.type === "BooleanLiteral" && !strict.value.value);
  return isStrict && /anthropic|input_schema/i.test(at.file.text);
}
