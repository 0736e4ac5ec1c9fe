import { readSource } from "../workspace/read.js";

// What a file's text tells without a parse. This imports little, so that a thread for it starts fast.

/** Whatever a framework's hint matches holds one of these. V8 finds plain words six times as fast as the hints. */
export const CLUE =
  /[tT]ool|Handler|Mcp|MCP|ServerTransport|serveStdio|langchain|fastmcp|@anthropic|["':]ai["'@]|@ai-sdk|@openai|Function|_schema|JsonSchema|function[_dDCR"']|\.OBJECT/;

const SPECIFIER = /(?:from|import|require) ?\(?["']([^"'\n]+)["']/g;

/** For each file that has been skimmed and has no clue, its imports. Nothing else is needed of most files. */
export type Skims = ReadonlyMap<string, string[]>;

export function specifiersIn(text: string): string[] {
  const specifiers: string[] = [];
  for (let match = SPECIFIER.exec(text); match; match = SPECIFIER.exec(text)) specifiers.push(match[1] as string);
  return specifiers;
}

/** Undefined where the file needs a closer look. A suppression comment is a clue too, as it starts with "tool". */
export function skim(path: string): string[] | undefined {
  const { text, problem } = readSource(path);
  return problem || CLUE.test(text) ? undefined : specifiersIn(text);
}
