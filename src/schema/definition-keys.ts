/** Where a tool's definition keeps its schema: in MCP, at Anthropic, and at OpenAI or Gemini. */
export const SCHEMA_KEYS = ["inputSchema", "input_schema", "parameters"];
