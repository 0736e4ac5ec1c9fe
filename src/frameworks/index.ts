import type { Framework } from "./framework.js";
import { mcpDispatcher } from "./mcp-dispatcher/index.js";

export const FRAMEWORKS: readonly Framework[] = [mcpDispatcher];
