import type * as t from "@babel/types";
import { propertyNamed } from "../../syntax/ast.js";
import { anthropic } from "./anthropic.js";
import { gemini } from "./gemini.js";
import { openai } from "./openai.js";
import type { Provider } from "./provider.js";

export type { Provider };

export const PROVIDERS: readonly Provider[] = [openai, anthropic, gemini];

/** Where an object literal is a tool's result for the model, the property that carries the result. */
export function payloadOf(node: t.Node): { key: string; property: t.ObjectProperty } | undefined {
  if (node.type !== "ObjectExpression") return undefined;
  for (const key of PROVIDERS.map(({ resultKeys }) => resultKeys(node)).find(Boolean) ?? []) {
    const property = propertyNamed(node, key);
    if (property?.type === "ObjectProperty") return { key, property };
  }
  return undefined;
}
