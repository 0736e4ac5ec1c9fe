import type { Framework, Library } from "../framework.js";
import { anthropicRunner } from "./anthropic-runner.js";
import { claudeAgentSdk } from "./claude-agent-sdk.js";
import { fastmcp } from "./fastmcp.js";
import { genkit } from "./genkit.js";
import { langchainClasses } from "./langchain-classes.js";
import { langchain } from "./langchain.js";
import { mastra } from "./mastra.js";
import { openaiAgents } from "./openai-agents.js";
import { openaiResponsesRunner, openaiRunner } from "./openai-runner.js";
import { frameworkOf } from "./sites.js";
import { tmcp } from "./tmcp.js";
import { VERCEL_LIBRARY, vercelAi } from "./vercel-ai/index.js";
import { zodHelpers } from "./zod-helpers.js";

/** The libraries that call each tool's handler themselves. */
const READERS = [
  anthropicRunner,
  claudeAgentSdk,
  fastmcp,
  genkit,
  langchain,
  mastra,
  openaiAgents,
  openaiResponsesRunner,
  openaiRunner,
  tmcp,
  ...zodHelpers,
];

export const LIBRARY_FRAMEWORKS: Framework[] = [
  frameworkOf(READERS.filter(({ seeksInSibling }) => seeksInSibling)),
  langchainClasses,
  vercelAi,
  frameworkOf(READERS.filter(({ seeksInSibling }) => !seeksInSibling)),
];

export const READ_LIBRARIES: Library[] = [...READERS.flatMap(({ library }) => library ?? []), VERCEL_LIBRARY];
