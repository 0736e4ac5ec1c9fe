import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ErrorCode, McpError, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { ownVersion } from "../../report/own-package.js";
import { isJsonObject, sortedJson } from "../../schema/json.js";
import type { Json, JsonObject } from "../../schema/types.js";
import type { Sandbox } from "../sandbox/launch.js";
import { sortJsonText } from "../steady-text.js";
import type { CallOutcome, ToolCall } from "../types.js";
import { ChildTransport } from "./transport.js";

export type ListedTool = JsonObject & { name: string };
export type Answer = Pick<CallOutcome, "ending" | "text">;

const NEVER_MS = 2 ** 31 - 1;

/** The SDK's client. Answers are read loosely, so that one malformed schema does not hide every other tool. */
export class Connection {
  readonly transport: ChildTransport;
  private readonly client = new Client({ name: "toolstrict", version: ownVersion() });

  constructor({ child }: Sandbox) {
    this.transport = new ChildTransport(child);
  }

  open(timeout: number): Promise<void> {
    return this.client.connect(this.transport, { timeout });
  }

  async listTools(timeout: number): Promise<ListedTool[]> {
    const tools: Json[] = [];
    const cursors = new Set<Json | undefined>();
    for (let cursor: Json | undefined; !cursors.has(cursor);) {
      cursors.add(cursor);
      const page = await this.request("tools/list", cursor === undefined ? {} : { cursor }, { timeout });
      if (Array.isArray(page.tools)) tools.push(...page.tools);
      cursor = page.nextCursor || undefined;
    }
    return tools.filter((tool): tool is ListedTool => isJsonObject(tool) && typeof tool.name === "string");
  }

  async call({ name, arguments: args }: ToolCall, asTask: boolean, timeout: number): Promise<Answer> {
    // A timer of our own tells a silent server from one that answers with the SDK's code for a timeout.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeout);
    const options = { signal: deadline.signal, timeout: NEVER_MS };
    try {
      let result = await this.request("tools/call", { name, arguments: args, ...(asTask && { task: {} }) }, options);
      const taskId = isJsonObject(result.task) && result.task.taskId;
      if (taskId) result = await this.request("tasks/result", { taskId }, options);
      return { ending: result.isError ? "error" : "result", text: textOf(result) };
    } catch (error) {
      const { end, stderr } = this.transport;
      if (end) return { ending: "died", text: `${end}\n${stderr}`.trim() };
      if (deadline.signal.aborted) return { ending: "hung", text: stderr.trim() };
      return { ending: "error", text: (error as Error).message };
    } finally {
      clearTimeout(timer);
    }
  }

  private async request(method: string, params: JsonObject, options: { timeout: number }): Promise<JsonObject> {
    return (await this.client.request({ method, params }, ResultSchema, options)) as JsonObject;
  }
}

export const isTimeout = (error: unknown): boolean =>
  error instanceof McpError && error.code === ErrorCode.RequestTimeout;

function textOf({ content = [], structuredContent, toolResult }: JsonObject): string {
  const parts = [content, structuredContent ?? [], toolResult ?? []].flat().map((part) => {
    const isText = isJsonObject(part) && part.type === "text" && typeof part.text === "string";
    return isText ? sortJsonText(part.text as string) : sortedJson(part);
  });
  return parts.filter((part, index) => part !== parts[index - 1]).join("\n");
}
