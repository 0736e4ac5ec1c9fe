import type { Json, JsonObject } from "../schema/types.js";

/** The parts of a JSON-RPC message that the guard reads. */
export interface Message {
  jsonrpc: "2.0";
  id?: string | number | undefined;
  method?: string;
  params?: {
    name?: Json;
    arguments?: Json | undefined;
    cursor?: Json;
    requestId?: Json;
    task?: Json;
    _meta?: JsonObject;
  };
  result?: { tools?: unknown; nextCursor?: Json; [key: string]: unknown };
  error?: { code: number; message: string };
}

/** What a transport knows of a message's sender. SDK 1 gives `requestInfo`, and SDK 2 gives `request`. */
export interface Sender {
  authInfo?: { token?: string; clientId?: string; scopes?: string[] };
  requestInfo?: { headers?: Record<string, unknown> };
  request?: { headers?: { forEach(visit: (value: string, name: string) => void): void } };
}

export interface Transport {
  start(): Promise<void>;
  send(message: Message, options?: { relatedRequestId?: string | number | undefined }): Promise<void>;
  onmessage?: (message: Message, sender?: Sender) => void;
  onclose?: () => void;
  onerror?: (error: unknown) => void;
}

/** Headers that change from one request of a caller to the next. */
const PER_REQUEST = /^(?:content-length|mcp-method|mcp-name|baggage|cf-ray)$|^mcp-param-|trace|request-id/;

/** Tells apart the callers of one connection, since each may be shown other tools. */
export function callerOf(sender: Sender | undefined): string {
  if (!sender) return "";
  const headers = Object.entries(sender.requestInfo?.headers ?? {});
  sender.request?.headers?.forEach((value, name) => {
    headers.push([name, value]);
  });
  const { token, clientId, scopes } = sender.authInfo ?? {};
  return JSON.stringify([token, clientId, scopes, headers.filter(([name]) => !PER_REQUEST.test(name))]);
}

/** The answer to a refused call: a result that the model can read and learn from. */
export function refusalOf({ id, params }: Message, text: string): Message {
  // A call that asks for a task must get a task or an error.
  if (params?.task) return { jsonrpc: "2.0", id, error: { code: -32602, message: text } };
  const result = { isError: true, content: [{ type: "text", text }] };
  // A request that names its protocol version is of a version whose results name their type.
  const isTyped = params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;
  return { jsonrpc: "2.0", id, result: isTyped ? { ...result, resultType: "complete" } : result };
}
