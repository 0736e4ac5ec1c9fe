import type { Library } from "../framework.js";
import { READ_LIBRARIES } from "./index.js";

/** The libraries that we read, and then those whose use can only be reported. */
export const KNOWN_LIBRARIES: Library[] = [
  {
    packages: ["@modelcontextprotocol/sdk/server", "@modelcontextprotocol/server", "@modelcontextprotocol/node"],
    // A transport shows a server that a dependency builds.
    servers: [
      "McpServer",
      "Server",
      "createMcpHandler",
      "serveStdio",
      "StdioServerTransport",
      "SSEServerTransport",
      "StreamableHTTPServerTransport",
      "NodeStreamableHTTPServerTransport",
      "WebStandardStreamableHTTPServerTransport",
    ],
    id: "mcp-registration",
    isMcp: true,
  },
  {
    packages: ["mcp-handler", "@vercel/mcp-adapter", "agents/mcp"],
    servers: ["createMcpHandler", "McpAgent"],
    id: "mcp-registration",
    isMcp: true,
  },
  ...READ_LIBRARIES,

  { packages: ["mcp-lite"], tools: ["tool"], servers: ["McpServer"] },
  { packages: ["mcp-use"], tools: ["tool"], servers: ["MCPServer", "createMCPServer"] },
  { packages: ["@salesforce/mcp-provider-api"], tools: ["McpTool"] },
  { packages: ["@stripe/agent-toolkit"], tools: ["paidTool", "registerPaidTool"] },
  { packages: ["easy-mcp"], tools: ["tool", "Tool"] },
  { packages: ["@nestjs-mcp/server", "@leanmcp/core"], tools: ["Tool"] },
  { packages: ["@nuxtjs/mcp-toolkit"], tools: ["defineMcpTool"] },
  { packages: ["@assistant-ui/react"], tools: ["makeAssistantTool", "useAssistantTool", "tool"] },
  { packages: ["@cloudflare/ai-utils"], tools: ["runWithTools", "tool"] },
  { packages: ["@effect/ai"], tools: ["Tool", "AiTool"] },
  { packages: ["llamaindex", "@llamaindex/"], tools: ["tool", "FunctionTool"] },
  { packages: ["@google/adk"], tools: ["FunctionTool", "LongRunningFunctionTool", "BaseTool"] },
  { packages: ["@voltagent/core"], tools: ["createTool", "tool", "Tool"] },
  { packages: ["@inngest/agent-kit", "@convex-dev/agent"], tools: ["createTool"] },
  { packages: ["@strands-agents/sdk"], tools: ["tool", "FunctionTool"] },
  { packages: ["@livekit/agents", "@lmstudio/sdk", "@opencode-ai/plugin", "@openrouter/sdk"], tools: ["tool"] },
  { packages: ["@xsai/tool", "xsai"], tools: ["tool", "rawTool"] },
  { packages: ["@tanstack/ai"], tools: ["toolDefinition"] },
  { packages: ["@github/copilot-sdk", "@copilotkit/runtime"], tools: ["defineTool"] },
  { packages: ["@copilotkit/react-core"], tools: ["useCopilotAction", "useFrontendTool", "useHumanInTheLoop"] },
  { packages: ["beeai-framework", "bee-agent-framework"], tools: ["Tool", "DynamicTool"] },
];

const isWithin = (module: string, parent: string): boolean =>
  module === parent || module.startsWith(parent.endsWith("/") ? parent : `${parent}/`);

export const libraryOf = (module: string | undefined): Library | undefined =>
  KNOWN_LIBRARIES.find(({ packages }) => module !== undefined && packages.some((parent) => isWithin(module, parent)));

/** Any other package for MCP or agents, whose function has one of these names. */
const OTHER_LIBRARY: Library = { packages: [], tools: ["defineTool", "createTool"] };

export const anyLibraryOf = (module: string | undefined): Library | undefined =>
  libraryOf(module) ??
  (/^(?![.#~/]|@\/|@modelcontextprotocol\/)@?[\w.-]*\/?[\w.-]*(?:mcp|agent)/.test(module ?? "")
    ? OTHER_LIBRARY
    : undefined);

const MCP_FRAMEWORKS = new Set([
  "mcp-dispatcher",
  "mcp-by-hand",
  "tool-wrapper",
  ...KNOWN_LIBRARIES.flatMap(({ id, isMcp }) => (isMcp && id) || []),
]);

/** Whether a site of this framework may be where a library's tools were found. */
export const isReadBy = ({ id, isMcp }: Library, framework: string): boolean =>
  isMcp ? MCP_FRAMEWORKS.has(framework) : framework === id;

/** The framework of a site where an MCP server has tools that could not be traced. */
export const UNTRACED_MCP = "untraced-mcp";
