import type { Framework } from "./framework.js";
import { functionCalling } from "./function-calling/index.js";
import { langchainClasses } from "./langchain-classes.js";
import { mcpDispatcher } from "./mcp-dispatcher/index.js";
import { mcpRegistration } from "./mcp-registration/index.js";
import { mcpUnserved } from "./mcp-unserved.js";
import { selfValidating } from "./self-validating.js";
import { toolRunners } from "./tool-runners.js";
import { handedOnServers } from "./untraced/handed-on.js";
import { vercelAi } from "./vercel-ai.js";

export const FRAMEWORKS: readonly Framework[] = [
  mcpDispatcher,
  mcpRegistration,
  mcpUnserved,
  selfValidating,
  langchainClasses,
  vercelAi,
  toolRunners,
  functionCalling,
  handedOnServers,
];

/** Those whose calls are also looked for in the sibling packages that a package imports. */
export const SHARED_FRAMEWORKS: readonly Framework[] = [mcpDispatcher, mcpRegistration, mcpUnserved, selfValidating];
