import type * as t from "@babel/types";
import { propertyNamed, unwrap } from "../../syntax/ast.js";

export type Provider = "openai" | "anthropic" | "gemini";

/** The provider whose calls keep their arguments under a key. */
export function providerOfKey(key: string): Provider | undefined {
  if (/^(?:arguments|parsed_?arguments|parsedArgs)$/i.test(key)) return "openai";
  if (key === "input" || key === "partial_json") return "anthropic";
  return key === "args" ? "gemini" : undefined;
}

export const hasKeys = (node: t.ObjectExpression, ...keys: string[]): boolean =>
  keys.some((key) => propertyNamed(node, key));

/** The text of a property that is written as a string. */
export function literalOf(node: t.ObjectExpression, key: string): string | undefined {
  const property = propertyNamed(node, key);
  const value = property?.type === "ObjectProperty" ? unwrap(property.value) : undefined;
  return value?.type === "StringLiteral" ? value.value : undefined;
}

/** Where an object literal is a tool's result for the model, the property that carries the result. */
export function payloadOf(node: t.Node): { key: string; property: t.ObjectProperty } | undefined {
  if (node.type !== "ObjectExpression") return undefined;
  const isMessage =
    hasKeys(node, "tool_call_id", "tool_use_id") ||
    (hasKeys(node, "call_id") && hasKeys(node, "output")) ||
    /^(?:tool|function)$/.test(literalOf(node, "role") ?? "");
  const keys = isMessage ? ["content", "output"] : hasKeys(node, "name", "id") ? ["response"] : [];
  for (const key of keys) {
    const property = propertyNamed(node, key);
    if (property?.type === "ObjectProperty") return { key, property };
  }
  return undefined;
}
