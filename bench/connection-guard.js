// What the connection guard adds to a call, on an open connection and on a stateless server with 100 tools.
// Run `npm run build && node bench/connection-guard.js`.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { guardTools } from "../dist/src/runtime/guard-tools.js";

const ROUNDS = 9;
const INFO = { name: "bench", version: "1" };
const NAMES = Array.from({ length: 100 }, (_, index) => `add_task_${index}`);
const DONE = { content: [] };
const ARGS = { project_id: "team/app", title: "Mend the gate", priority: "high", estimate: 3, labels: [{ name: "a" }] };
const HEADERS = { host: "localhost", "content-type": "application/json", "mcp-session-id": "1", authorization: "a" };

const shape = () => ({
  project_id: z.string().describe("The project that the task belongs to"),
  title: z.string().max(200),
  priority: z.enum(["low", "normal", "high"]).optional(),
  estimate: z.number().int().min(0).optional(),
  labels: z.array(z.object({ name: z.string() })).optional(),
});
const shapes = NAMES.map(shape);
const tools = NAMES.map((name) => ({ name, inputSchema: z.toJSONSchema(z.object(shape()), { io: "input" }) }));

function dispatcher() {
  const server = new Server(INFO, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, () => DONE);
  return server;
}

function registry() {
  const server = new McpServer(INFO);
  NAMES.forEach((name, index) => server.registerTool(name, { inputSchema: shapes[index] }, () => DONE));
  return server;
}

/** Connects a transport that does no input or output, and gives the function that makes one call. */
async function open(server) {
  let answer;
  let id = 0;
  const transport = { start: async () => {}, close: async () => {}, send: async (message) => answer(message) };
  await server.connect(transport);
  return async () => {
    const call = { jsonrpc: "2.0", id: ++id, method: "tools/call", params: { name: NAMES[50], arguments: ARGS } };
    const { result } = await new Promise((resolve) => {
      answer = resolve;
      transport.onmessage(call, { requestInfo: { headers: HEADERS } });
    });
    if (!result || result.isError) throw new Error("A good call failed");
  };
}

/** Processor time, which other work on the machine disturbs less than it does the clock. */
async function microseconds(call, count) {
  const start = process.cpuUsage();
  for (let index = 0; index < count; index++) await call();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count;
}

async function compare(plain, guarded, count) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([await microseconds(plain, count), await microseconds(guarded, count)]);
  const [without, withGuard] = [0, 1].map(
    (side) => rounds.map((round) => round[side]).toSorted((a, b) => a - b)[ROUNDS >> 1],
  );
  return { without: Math.round(without), with: Math.round(withGuard), added: Math.round(withGuard - without) };
}

const rows = {};
for (const [label, make, count] of [
  ["JSON Schema", dispatcher, 300],
  ["McpServer, Zod 4", registry, 20],
]) {
  rows[`open connection, ${label}`] = await compare(await open(make()), await open(guardTools(make())), 5000);
  const anew = (wrap) => async () => (await open(wrap(make())))();
  rows[`stateless, ${label}`] = await compare(
    anew((server) => server),
    anew(guardTools),
    count,
  );
}
console.log("Microseconds of processor time per call, the median of the rounds. Each server has 100 tools.");
console.table(rows);
