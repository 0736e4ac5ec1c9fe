import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListRootsRequestSchema, ListRootsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { clientOn, dispatcher, echo, gate, listen, string, tool } from "./support.js";

let guardTools;
let logged;
// What is logged once is remembered by the module.
beforeEach(async () => {
  vi.resetModules();
  ({ guardTools } = await import("../../src/runtime/guard-tools.js"));
  logged = [];
});

const NOTE = tool("note", { title: string });
const refused = (word) => ({ refusal: expect.stringContaining(word) });
const user = new AsyncLocalStorage();
const caller = new AsyncLocalStorage();

/** Serves `make()` behind the guard. Gives `join`, which connects a client, and `arrived`, the methods posted so far. */
async function serve(mode, make, options) {
  const sessions = new Map();
  const arrived = [];
  const connect = (transport) =>
    guardTools(make(), { log: (line) => logged.push(JSON.parse(line)), ...options }).connect(transport);

  async function handle(request, response, body) {
    if (mode === "SSE") {
      const id = new URL(request.url, "http://localhost").searchParams.get("sessionId");
      if (id) return sessions.get(id).handlePostMessage(request, response, body);
      const transport = new SSEServerTransport("/mcp", response);
      sessions.set(transport.sessionId, transport);
      return connect(transport);
    }
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: mode === "stateful" ? randomUUID : undefined,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      if (mode === "stateless") response.on("close", () => transport.close());
      await connect(transport);
    }
    return transport.handleRequest(request, response, body);
  }

  const url = await listen(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const body = text ? JSON.parse(text) : undefined;
    const token = request.headers.authorization;
    request.auth = { token, clientId: "test", scopes: [] };
    const handled = user.run(token, () => handle(request, response, body));
    setImmediate(() => arrived.push(body?.method));
    await handled;
  });
  const asCaller = (target, init) => {
    const headers = new Headers(init?.headers);
    headers.set("authorization", caller.getStore() ?? "nobody");
    return fetch(target, { ...init, headers });
  };
  const Transport = mode === "SSE" ? SSEClientTransport : StreamableHTTPClientTransport;
  return {
    url,
    join: (capabilities) => clientOn(new Transport(url, { fetch: asCaller }), capabilities),
    arrival: (method, times = 1) =>
      vi.waitFor(() => expect(arrived.filter((each) => each === method)).toHaveLength(times), 30_000),
  };
}

describe.each(["stateful", "stateless", "SSE"])("%s", (mode) => {
  test("a call before any list is checked, and the client hears nothing of the guard's own request", async () => {
    const list = async (_, { sendNotification }) => {
      await sendNotification({ method: "notifications/message", params: { level: "info", data: "listing" } });
      return { tools: [NOTE] };
    };
    const { call, received } = await (await serve(mode, () => dispatcher(list))).join();
    expect(await call("note", { title: 1 })).toEqual(refused("title"));
    expect(await call("note", { title: "a" })).toEqual({ args: { title: "a" } });
    expect(await call("unlisted", { any: 1 })).toEqual({ args: { any: 1 } });
    expect(received.map(({ id }) => id)).toEqual([1, 2, 3]);
    expect(logged).toEqual([]);
  });

  test.each([
    ["its auth", (extra) => extra.authInfo.token],
    ["its headers", (extra) => extra.requestInfo.headers.authorization],
    ["AsyncLocalStorage", () => user.getStore()],
  ])("concurrent callers are each held to their own list, known by %s", async (_, nameOf) => {
    const list = async (_request, extra) => {
      await new Promise((resolve) => setTimeout(resolve, nameOf(extra) === "ann" ? 10 : 0));
      return { tools: [tool("note", { [nameOf(extra)]: string })] };
    };
    const make = () => dispatcher(list, ({ params }) => echo({ ...params.arguments, by: user.getStore() }));
    const { join } = await serve(mode, make);
    const [shared, other] = [await join(), await join()];
    const calls = ["ann", "bob", "bob", "ann"].flatMap((name) => ["ann", "bob"].map((key) => ({ name, key })));
    for (const { call } of [shared, other, shared]) {
      const answers = calls.map(({ name, key }) => caller.run(name, () => call("note", { [key]: "x" })));
      expect(await Promise.all(answers)).toEqual(
        calls.map(({ name, key }) =>
          name === key ? { args: { [key]: "x", by: name } } : refused(`${key}: unknown key`),
        ),
      );
    }
  });

  test("every page of a list is read, even where the last points back", async () => {
    const list = ({ params }) => {
      const page = Number(params?.cursor ?? 0);
      return { tools: [tool(`page${page}`, { title: string })], nextCursor: String(page < 2 ? page + 1 : 1) };
    };
    const { call, client } = await (await serve(mode, () => dispatcher(list))).join();
    expect((await client.listTools()).tools).toEqual([tool("page0", { title: string })]);
    expect(await call("page2", { title: 1 })).toEqual(refused("title"));
    expect(await call("page0", { title: 1 })).toEqual(refused("title"));
  });

  test("a list that changes is followed", async () => {
    let tools = [NOTE];
    let server;
    const { call, client } = await (await serve(mode, () => (server = dispatcher(() => ({ tools }))))).join();
    await client.listTools();
    tools = [tool("note", { title: string, body: string }), tool("fresh", {})];
    expect(await call("note", { body: "a" })).toEqual({ args: { body: "a" } });
    expect(await call("fresh", { body: "a" })).toEqual(refused("body"));
    tools = [NOTE];
    if (mode !== "stateless") await server.sendToolListChanged();
    expect(await call("note", { body: "a" })).toEqual(refused("body"));
  });

  test("a list handler that throws is logged once, and calls go on", async () => {
    const list = () => Promise.reject(new Error("secret"));
    const { call, received } = await (await serve(mode, () => dispatcher(list))).join();
    for (const title of [1, 2]) expect(await call("note", { title })).toEqual({ args: { title } });
    expect(logged).toEqual([{ toolstrict: "list-unavailable", reason: "failed" }]);
    expect(received).toHaveLength(2);
  });

  test("a list handler that hangs is cancelled, and its late answer reaches nobody", async () => {
    const late = gate();
    const signals = [];
    const list = (_, { signal }) => (signals.push(signal), late.opened);
    const { call, received } = await (await serve(mode, () => dispatcher(list), { listTimeout: 30 })).join();
    for (const title of [1, 2]) expect(await call("note", { title })).toEqual({ args: { title } });
    expect(signals.map(({ aborted }) => aborted)).toEqual(mode === "stateless" ? [true, true] : [true]);
    late.open({ tools: [NOTE] });
    await call("note", { title: "a" });
    expect(received.map(({ id }) => id)).toEqual([1, 2, 3]);
    expect(logged).toEqual([{ toolstrict: "list-unavailable", reason: "timed out" }]);
  });
});

describe.each(["stateful", "SSE"])("%s, while a call waits for the list", (mode) => {
  async function held() {
    const list = gate();
    const ran = [];
    const handler = ({ params }, { signal }) => (ran.push({ ...params.arguments, signal }), echo(params.arguments));
    const served = await serve(mode, () => dispatcher(() => list.opened, handler), { listTimeout: 60_000 });
    return { ...served, ...(await served.join()), ran, release: () => list.open({ tools: [NOTE] }) };
  }

  test("later messages keep their order and none is lost", async () => {
    const { call, arrival, ran, release, client } = await held();
    const answers = [];
    for (const title of ["a", 2, "c", "d"]) {
      answers.push(call("note", { title }));
      await arrival("tools/call", answers.length);
    }
    const ping = client.ping();
    await arrival("ping");
    expect(ran).toEqual([]);
    release();
    expect((await Promise.all(answers)).map(({ args }) => args?.title)).toEqual(["a", undefined, "c", "d"]);
    expect(ran.map(({ title }) => title)).toEqual(["a", "c", "d"]);
    expect(await ping).toEqual({});
  });

  test.each([
    ["good", "a", [true]],
    ["bad", 1, []],
  ])("a %s call that is cancelled gets no answer", async (_, title, aborted) => {
    const list = gate();
    const signals = [];
    const handler = (_request, { signal }) => {
      signals.push(signal);
      return new Promise((resolve) =>
        signal.aborted ? resolve(echo()) : signal.addEventListener("abort", () => resolve(echo())),
      );
    };
    const { join, arrival } = await serve(mode, () => dispatcher(() => list.opened, handler), { listTimeout: 60_000 });
    const { call, client, received } = await join();
    const controller = new AbortController();
    const answer = call("note", { title }, { signal: controller.signal }).catch(() => "cancelled");
    await arrival("tools/call");
    controller.abort();
    await arrival("notifications/cancelled");
    list.open({ tools: [NOTE] });
    await client.ping();
    expect(await answer).toBe("cancelled");
    expect(signals.map((signal) => signal.aborted)).toEqual(aborted);
    expect(received.map(({ id }) => id)).toEqual([2]);
  });

  test("the list handler can ask the client something", async () => {
    const list = async (_, { sendRequest }) => {
      const { roots } = await sendRequest({ method: "roots/list" }, ListRootsResultSchema);
      return { tools: [tool("note", { [roots[0].name]: string })] };
    };
    const { call, client } = await (await serve(mode, () => dispatcher(list))).join({ roots: {} });
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///a", name: "home" }] }));
    expect(await call("note", { away: "a" })).toEqual(refused("allowed: home"));
  });
});

test("hanging up does not get a waiting call through unchecked", async () => {
  const [asked, closed] = [gate(), gate()];
  const handler = vi.fn(() => echo());
  const make = () =>
    dispatcher(
      (_, { signal }) => (asked.open(), signal.addEventListener("abort", closed.open), gate().opened),
      handler,
    );
  const { call, client } = await (await serve("stateless", make, { listTimeout: 60_000 })).join();
  const answer = call("note", { title: 1 }).catch(() => "gone");
  await asked.opened;
  await client.close();
  await closed.opened;
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(await answer).toBe("gone");
  expect(handler).not.toHaveBeenCalled();
  expect(logged).toEqual([]);
});

test("a good call on an open connection asks for no list, and the last list holds when the next fails", async () => {
  const list = vi.fn(() => ({ tools: [NOTE] }));
  const { call, client } = await (await serve("stateful", () => dispatcher(list))).join();
  await client.listTools();
  for (const title of ["a", "a longer title"]) await call("note", { title });
  expect(list).toHaveBeenCalledOnce();
  list.mockRejectedValue(new Error("down"));
  expect(await call("note", { title: 1 })).toEqual(refused("title"));
});
