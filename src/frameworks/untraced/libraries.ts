/** A library that serves or defines tools. */
export interface ToolLibrary {
  /** Each stands for its subpaths too. One that ends in a slash is a whole scope. */
  modules: string[];
  /** What is called, built, extended or used as a decorator to make a tool. */
  tools?: string[];
  /** The same for a server, which may have only resources and prompts. */
  servers?: string[];
  /** Types whose import marks a file as a tool. */
  types?: string[];
  /** The frameworks that read its tools. Without any, none of its tools is checked. */
  readBy?: string[];
}

export const MCP_FRAMEWORKS = ["mcp-registration", "mcp-dispatcher", "mcp-by-hand", "tool-wrapper", "fastmcp"];

/** Every name here must match `CLUE` in `source/skim.ts`, save `Server`, which needs the word "tools" to have any. */
export const TOOL_LIBRARIES: ToolLibrary[] = [
  {
    modules: ["@modelcontextprotocol/sdk/server", "@modelcontextprotocol/server", "@modelcontextprotocol/node"],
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
    readBy: MCP_FRAMEWORKS,
  },
  {
    modules: ["mcp-handler", "@vercel/mcp-adapter", "agents/mcp"],
    servers: ["createMcpHandler", "McpAgent"],
    readBy: MCP_FRAMEWORKS,
  },
  { modules: ["fastmcp"], tools: ["addTool", "addTools"], servers: ["FastMCP"], readBy: MCP_FRAMEWORKS },
  { modules: ["ai", "@ai-sdk/provider-utils"], tools: ["tool", "dynamicTool"], readBy: ["vercel-ai"] },
  {
    modules: ["langchain", "@langchain/core/tools"],
    tools: ["tool", "DynamicTool", "DynamicStructuredTool", "StructuredTool"],
    readBy: ["langchain"],
  },
  {
    modules: ["@openai/agents", "@openai/agents-core", "@openai/agents-realtime"],
    tools: ["tool"],
    readBy: ["openai-agents"],
  },
  {
    modules: ["@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code"],
    tools: ["tool"],
    readBy: ["claude-agent-sdk"],
  },

  { modules: ["tmcp"], tools: ["tool", "tools", "defineTool"], servers: ["McpServer"] },
  { modules: ["mcp-lite"], tools: ["tool"], servers: ["McpServer"] },
  { modules: ["litemcp"], tools: ["addTool"], servers: ["LiteMCP"] },
  { modules: ["mcp-framework"], tools: ["MCPTool"], servers: ["MCPServer"] },
  { modules: ["mcp-use"], tools: ["tool"], servers: ["MCPServer", "createMCPServer"] },
  { modules: ["xmcp"], types: ["ToolMetadata", "ToolExtraArguments"] },
  { modules: ["easy-mcp"], tools: ["tool", "Tool"] },
  { modules: ["@rekog/mcp-nest", "@nestjs-mcp/server", "@leanmcp/core"], tools: ["Tool"] },
  { modules: ["@nuxtjs/mcp-toolkit"], tools: ["defineMcpTool"] },
  { modules: ["@effect/ai"], tools: ["Tool", "AiTool"] },
  { modules: ["@mastra/core"], tools: ["createTool", "Tool"] },
  { modules: ["@mastra/mcp"], servers: ["MCPServer"] },
  { modules: ["genkit", "@genkit-ai/"], tools: ["defineTool", "dynamicTool", "tool"] },
  { modules: ["llamaindex", "@llamaindex/"], tools: ["tool", "FunctionTool"] },
  { modules: ["@google/adk"], tools: ["FunctionTool", "LongRunningFunctionTool", "BaseTool"] },
  { modules: ["@voltagent/core"], tools: ["createTool", "tool", "Tool"] },
  { modules: ["@inngest/agent-kit", "@convex-dev/agent"], tools: ["createTool"] },
  { modules: ["@strands-agents/sdk"], tools: ["tool", "FunctionTool"] },
  { modules: ["@livekit/agents", "@lmstudio/sdk", "@opencode-ai/plugin", "@openrouter/sdk"], tools: ["tool"] },
  { modules: ["@xsai/tool", "xsai"], tools: ["tool", "rawTool"] },
  { modules: ["@tanstack/ai"], tools: ["toolDefinition"] },
  { modules: ["@github/copilot-sdk", "@copilotkit/runtime"], tools: ["defineTool"] },
  { modules: ["beeai-framework", "bee-agent-framework"], tools: ["Tool", "DynamicTool"] },
];

const isWithin = (module: string, parent: string): boolean =>
  module === parent || module.startsWith(parent.endsWith("/") ? parent : `${parent}/`);

export const libraryOf = (module: string | undefined): ToolLibrary | undefined =>
  TOOL_LIBRARIES.find(({ modules }) => module !== undefined && modules.some((parent) => isWithin(module, parent)));

const MODULE_PATTERNS = TOOL_LIBRARIES.flatMap(({ modules }) => modules).map((module) =>
  // A version may follow the package's name, as in `npm:agents@0.2/mcp`.
  module.endsWith("/") ? module : `${module.replace(/^((?:@[^/]+\/)?[^/]+)/, "$1(?:@[^\"'/]+)?")}["'/]`,
);

/** A file that imports one of the libraries, or that defines a tool on an object that another file made with one. */
export const LIBRARY_HINT = new RegExp(
  `(?:from|import|require) ?\\(?["'](?:npm:|jsr:|https://[\\w.]+/)?(?:${MODULE_PATTERNS.join("|")})|\\.defineTool\\(`,
);
