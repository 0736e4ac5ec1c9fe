import type * as t from "@babel/types";
import { propertyNamed } from "../../syntax/ast.js";
import type { At } from "../../syntax/parse.js";
import { anthropic } from "./anthropic.js";
import { bedrock } from "./bedrock.js";
import { geminiInteractions } from "./gemini-interactions.js";
import { gemini } from "./gemini.js";
import { langchain } from "./langchain.js";
import { openai } from "./openai.js";
import type { Provider, ResultShape } from "./provider.js";

export type { Provider };

export const PROVIDERS: readonly Provider[] = [openai, anthropic, gemini, geminiInteractions, bedrock, langchain];

/** The property that carries a tool's result. */
export interface Payload extends Omit<ResultShape, "keys"> {
  key: string;
  property: t.ObjectProperty;
}

/** Undefined where a node is not a literal of a tool's result for the model. */
export function payloadOf({ file, node }: At): Payload | undefined {
  if (node.type !== "ObjectExpression") return undefined;
  const shape = PROVIDERS.map(({ result }) => result?.({ file, node })).find(Boolean);
  if (!shape) return undefined;
  for (const key of shape.keys) {
    const property = propertyNamed(node, key);
    if (property?.type === "ObjectProperty") return { ...shape, key, property };
  }
  return undefined;
}
