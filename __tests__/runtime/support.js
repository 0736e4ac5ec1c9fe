import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { judgeCall } from "../../src/runtime/verdict.js";
import { refusalText } from "../../src/runtime/problems.js";

export const INFO = { name: "test", version: "1" };
export const string = { type: "string" };
export const object = (properties, rest) => ({ type: "object", properties, ...rest });
export const tool = (name, properties, rest) => ({ name, inputSchema: object(properties, rest) });
export const echo = (args) => ({ content: [{ type: "text", text: JSON.stringify(args ?? null) }] });

/** The guard's verdict on one call: `{ args }` as the server gets them, or `{ refusal }`. */
export function judge(inputSchema, args, options = {}) {
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "act", arguments: args } };
  const { call, problems } = judgeCall(message, "act", { inputSchema }, { log: fail, ...options });
  return problems.length > 0 ? { refusal: refusalText("act", problems) } : { args: call.params.arguments };
}

function fail(line) {
  throw new Error(`The guard logged ${line}`);
}

/** A low-level server that checks nothing. */
export function dispatcher(list, call = ({ params }) => echo(params.arguments), Class = Server) {
  const server = new Class(INFO, { capabilities: { tools: { listChanged: true }, logging: {} } });
  server.setRequestHandler(ListToolsRequestSchema, Array.isArray(list) ? () => ({ tools: list }) : list);
  server.setRequestHandler(CallToolRequestSchema, call);
  return server;
}

/** The SDK's client. `received` is every message that reached it after the handshake. */
export async function clientOn(transport, capabilities = {}) {
  const client = new Client(INFO, { capabilities });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const received = [];
  const { onmessage } = transport;
  transport.onmessage = (message, extra) => {
    received.push(message);
    onmessage(message, extra);
  };
  const call = async (name, args, options) => {
    const { isError, content } = await client.callTool({ name, arguments: args }, undefined, options);
    return isError ? { refusal: content[0].text } : { args: JSON.parse(content[0].text) };
  };
  return { client, call, received };
}

export async function inMemory(connect) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await connect(far);
  return clientOn(near);
}

/** Serves `handle` on a free port of the loopback interface, and gives its URL. */
export async function listen(handle) {
  const http = createServer(handle);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    http.closeAllConnections();
    http.close();
  });
  return new URL(`http://127.0.0.1:${http.address().port}/mcp`);
}

/** A promise, and the function that fulfils it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
