import type { Framework } from "../framework.js";
import { anthropicRunner } from "./anthropic-runner.js";
import { claudeAgentSdk } from "./claude-agent-sdk.js";
import { fastmcp } from "./fastmcp.js";
import { langchainClasses } from "./langchain-classes.js";
import { langchain } from "./langchain.js";
import { openaiAgents } from "./openai-agents.js";
import { openaiRunner } from "./openai-runner.js";
import { vercelAi } from "./vercel-ai/index.js";
import { zodHelpers } from "./zod-helpers.js";

/** The libraries that call each tool's handler themselves. */
export const LIBRARIES: readonly Framework[] = [
  langchain,
  fastmcp,
  ...zodHelpers,
  claudeAgentSdk,
  langchainClasses,
  vercelAi,
  openaiRunner,
  anthropicRunner,
  openaiAgents,
];
