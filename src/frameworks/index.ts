import type { Framework } from "./framework.js";
import { mcpDispatcher } from "./mcp-dispatcher/index.js";
import { mcpRegistration } from "./mcp-registration/index.js";

export const FRAMEWORKS: readonly Framework[] = [mcpDispatcher, mcpRegistration];
