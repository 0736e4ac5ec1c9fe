import type { Framework } from "./framework.js";
import { functionCalling } from "./function-calling/index.js";
import { LIBRARY_FRAMEWORKS } from "./libraries/index.js";
import { mcpByHand } from "./mcp-by-hand.js";
import { mcpDispatcher } from "./mcp-dispatcher/index.js";
import { mcpRegistration } from "./mcp-registration/index.js";
import { mcpUnserved } from "./mcp-unserved.js";
import { handedOnServers } from "./untraced/handed-on.js";

/** A tool that two of these see is reported by the earlier. */
export const FRAMEWORKS: readonly Framework[] = [
  mcpDispatcher,
  mcpRegistration,
  mcpUnserved,
  mcpByHand,
  ...LIBRARY_FRAMEWORKS,
  functionCalling,
  handedOnServers,
];
