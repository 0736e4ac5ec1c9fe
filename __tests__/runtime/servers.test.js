import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import * as v2 from "@modelcontextprotocol/server";
import { McpServer as OldMcpServer } from "sdk-1.17/server/mcp.js";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod-3.25";
import { guardTools } from "../../src/runtime/guard-tools.js";
import { dispatcher, echo, INFO, inMemory, object, string, tool } from "./support.js";

const NOTES = [tool("note", { title: string })];
const refused = (word) => ({ refusal: expect.stringContaining(word) });

function withNote(server) {
  server.registerTool("note", { inputSchema: { title: z.string() } }, echo);
  return server;
}

describe("what can be guarded", () => {
  test.each(
    Object.entries({
      "an McpServer": (transport) => withNote(guardTools(new McpServer(INFO))).connect(transport),
      "an McpServer that is connected through its inner server": (transport) =>
        withNote(guardTools(new McpServer(INFO))).server.connect(transport),
      "a subclass, from its constructor": (transport) => {
        class Notes extends McpServer {
          constructor() {
            super(INFO);
            guardTools(this);
          }
          connect() {
            return super.connect(transport);
          }
        }
        return withNote(new Notes()).connect();
      },
      "a class whose server is private, as FastMCP's sessions are": (transport) => {
        class Session {
          #server = dispatcher(NOTES);
          get server() {
            return this.#server;
          }
          connect(given) {
            return this.#server.connect(given);
          }
        }
        guardTools(Session);
        return new Session().connect(transport);
      },
      "a subclass of Server": (transport) =>
        guardTools(dispatcher(NOTES, undefined, class extends Server {})).connect(transport),
      "a transport": (transport) => dispatcher(NOTES).connect(guardTools(transport)),
      "a promise of a server": async (transport) =>
        (await guardTools(Promise.resolve(dispatcher(NOTES)))).connect(transport),
      "a server that is connected already": async (transport) => {
        const server = dispatcher(NOTES);
        await server.connect(transport);
        guardTools(server);
      },
    }),
  )("%s", async (_, connect) => {
    const { call } = await inMemory(connect);
    expect(await call("note", { title: "a", extra: 1 })).toEqual(refused("extra: unknown key"));
    expect(await call("note", { title: "a", absent: undefined })).toMatchObject({ args: { title: "a" } });
  });

  test("a server can be connected again", async () => {
    const server = guardTools(dispatcher(NOTES));
    await (await inMemory((transport) => server.connect(transport))).client.close();
    const { call } = await inMemory((transport) => server.connect(transport));
    expect(await call("note", { title: 1 })).toEqual(refused("title"));
  });

  test("a test's stand-ins are left alone", async () => {
    const connect = vi.fn();
    const standIn = { connect, tool: vi.fn() };
    expect(guardTools(standIn)).toBe(standIn);
    expect(standIn.connect).toBe(connect);
    expect([undefined, null, {}].map((each) => guardTools(each))).toEqual([undefined, null, {}]);

    const transport = { start: vi.fn(), send: vi.fn(), close: vi.fn() };
    await guardTools(dispatcher(NOTES)).connect(transport);
    expect(transport.start).toHaveBeenCalledOnce();
    expect(transport.send).not.toHaveBeenCalled();
  });
});

describe.each([
  ["SDK 1.17, Zod 3", OldMcpServer, z3, (shape) => shape],
  ["SDK 1.32, Zod 3", McpServer, z3, (shape) => shape],
  ["SDK 1.32, Zod 4", McpServer, z, (shape) => shape],
  ["SDK 2", v2.McpServer, z, z.object],
])("where the SDK validates: %s", (_, Class, zod, schemaOf) => {
  function start(options) {
    const server = guardTools(new Class(INFO), options);
    const shape = {
      count: zod.coerce.number().optional(),
      label: zod.coerce.string().optional(),
      size: zod.number().optional(),
      code: zod
        .string()
        .regex(/^[a-f]+$/i)
        .optional(),
      order: zod.preprocess((text) => String(text).toLowerCase(), zod.enum(["asc", "desc"])).optional(),
      link: zod.string().url().optional(),
    };
    server.registerTool("act", { inputSchema: schemaOf(shape) }, echo);
    return inMemory((transport) => server.connect(transport));
  }

  test("what its Zod takes without loss still goes through", async () => {
    const { call } = await start();
    const link = "http://localhost/日本";
    expect(await call("act", { count: "12.50", label: 7, code: "ABC", order: "ASC", link })).toEqual({
      args: { count: 12.5, label: "7", code: "ABC", order: "asc", link },
    });
    for (const count of ["many", "", [], null])
      expect(await call("act", { count })).toEqual(refused("count: expected"));
    expect(await call("act", { label: {} })).toEqual(refused("label: expected"));
  });

  test("the client switches apply", async () => {
    const clients = { coerce: true, nullAsAbsent: true, emptyAsAbsent: true, ignoreKeys: ["toolCallId"] };
    const { call } = await start({ clients });
    expect(await call("act", { size: "3", link: null, code: "", toolCallId: "x" })).toEqual({ args: { size: 3 } });
  });
});

describe("SDK 2's stateless handler", () => {
  const MODERN = "2026-07-28";
  const handler = v2.createMcpHandler(() => {
    const server = guardTools(new v2.McpServer(INFO));
    server.registerTool("note", { inputSchema: z.object({ title: z.string() }) }, echo);
    return server;
  });

  async function post(args, isModern) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientInfo": INFO,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...(isModern && { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": "note" }),
    };
    const params = { name: "note", arguments: args, ...(isModern && { _meta }) };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const response = await handler.fetch(new Request("http://localhost/mcp", { method: "POST", headers, body }));
    return JSON.parse(/\{.*\}/s.exec(await response.text())[0]).result;
  }

  test.each([true, false])("refuses in the form of its own results (modern protocol: %s)", async (isModern) => {
    const [good, bad] = [await post({ title: "a" }, isModern), await post({ title: "a", extra: 1 }, isModern)];
    expect(good).toMatchObject(echo({ title: "a" }));
    expect(bad).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("extra: unknown key") }] });
    expect(bad.resultType).toBe(good.resultType);
  });
});

test("a refused call that asked for a task gets an error", async () => {
  const { client } = await inMemory((transport) => guardTools(dispatcher(NOTES)).connect(transport));
  const params = { name: "note", arguments: { title: 1 }, task: { ttl: 1000 } };
  await expect(client.request({ method: "tools/call", params }, CallToolResultSchema)).rejects.toMatchObject({
    code: -32602,
  });
});

test("an old server with two transports leaks no list to either client", async () => {
  const server = guardTools(new OldMcpServer(INFO));
  server.registerTool("note", { inputSchema: { title: z3.string() } }, echo);
  const first = await inMemory((transport) => server.connect(transport));
  const [near, far] = InMemoryTransport.createLinkedPair();
  near.onmessage = vi.fn();
  await server.connect(far);
  expect(await first.call("note", { title: "a", extra: 1 })).toEqual(refused("extra"));
  expect(near.onmessage).not.toHaveBeenCalled();
});

test("observing logs one line for each bad call, with no value, and refuses nothing", async () => {
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  const ages = { type: "object", additionalProperties: object({ age: { type: "integer", maximum: 150 } }) };
  const tools = [
    tool("note", { note_id: string, title: string, state: { enum: ["open"] }, ages }, { required: ["state"] }),
  ];
  const observing = (target) => guardTools(target, { observe: true });
  // Three guards: two on the server, and one on a transport that is hidden behind another.
  const { call } = await inMemory((transport) => {
    const wrapper = { start: () => observing(transport).start(), send: (...sent) => transport.send(...sent) };
    transport.onmessage = (...received) => wrapper.onmessage(...received);
    return observing(observing(dispatcher(tools))).connect(wrapper);
  });
  const bad = {
    note_id: "../secret",
    title: null,
    toolCallId: "secret",
    ages: { "secret@example.com": { age: 98765 } },
  };
  for (const args of [bad, { state: "open" }]) expect(await call("note", args)).toEqual({ args });

  const lines = error.mock.calls.flat();
  error.mockRestore();
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    {
      toolstrict: "would-refuse",
      tool: "note",
      problems: [
        { field: "toolCallId", kind: "unknown-key" },
        { field: "note_id", kind: "id" },
        { field: "state", kind: "required" },
        { field: "title", kind: "type", received: "null" },
        { field: "ages.*.age", kind: "maximum" },
      ],
    },
  ]);
});

test("a schema that the SDK lists as having no properties is left to the SDK, and no arguments means none", async () => {
  const log = vi.fn();
  const server = new McpServer(INFO);
  const either = z.union([z.object({ title: z.string() }), z.object({ page: z.number() })]);
  server.registerTool("find", { inputSchema: either }, echo);
  server.registerTool("empty", { inputSchema: {} }, echo);
  server.registerTool("bare", {}, () => echo({}));
  const { call } = await inMemory((transport) => guardTools(server, { log }).connect(transport));
  expect(await call("find", { page: 2 })).toEqual({ args: { page: 2 } });
  expect(log.mock.calls).toEqual([['{"toolstrict":"schema-not-listed","tool":"find"}']]);
  for (const name of ["empty", "bare"]) expect(await call(name, { page: 2 })).toEqual(refused("page"));
});
