import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as Current } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpServer as Second } from "@modelcontextprotocol/server";
import { McpServer as Old } from "sdk-1.17/server/mcp.js";
import { expect, onTestFinished, test } from "vitest";
import { messageOfAnswer } from "../../support/project.js";
import { z as z4 } from "zod";
import { z as z3 } from "zod-3.25";

const INFO = { name: "facts", version: "1" };
const JSON_SCHEMA = { type: "object", properties: { n: { type: "number" } } };
const echo = (args) => ({ content: [{ type: "text", text: Object.keys(args).join() }] });

/** The keys that the handler is given, or "refused". */
async function keysSeen(server, args) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(INFO);
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  const result = await client
    .callTool({ name: "t", arguments: args })
    .catch((error) => ({ isError: true, message: messageOfAnswer(error) }));
  return result.isError ? "refused" : result.content[0].text;
}

function serverOf(Server, register) {
  const server = new Server(INFO);
  register(server);
  return server;
}

const FIRST = [
  ["1.17", Old, z3],
  ["1.32", Current, z4],
];

test("1.17 takes JSON Schema for annotations, and hands the handler the request's context", async () => {
  const server = serverOf(Old, (one) => one.tool("t", JSON_SCHEMA, echo));
  expect(await keysSeen(server, { n: 1 })).toContain("signal");
});

test("later SDKs throw on JSON Schema, and 2 has no `tool`", () => {
  expect(() => new Current(INFO).tool("t", JSON_SCHEMA, echo)).toThrow(/Zod/);
  expect(() => new Current(INFO).registerTool("t", { inputSchema: JSON_SCHEMA }, echo)).toThrow(/Zod/);
  expect(() => new Second(INFO).registerTool("t", { inputSchema: JSON_SCHEMA }, echo)).toThrow(/schema/i);
  expect(new Second(INFO).tool).toBeUndefined();
});

test.each(FIRST)("%s strips unknown keys from a shape, unless `inputSchema` is assigned", async (_, Server, z) => {
  const strict = z.object({ n: z.number() }).strict();
  const shaped = serverOf(Server, (one) => one.tool("t", strict.shape, echo));
  const assigned = () => serverOf(Server, (one) => (one.tool("t", strict.shape, echo).inputSchema = strict));
  expect(await keysSeen(shaped, { n: 1, extra: 1 })).toBe("n");
  expect(await keysSeen(assigned(), { n: 1 })).toBe("n");
  expect(await keysSeen(assigned(), { n: 1, extra: 1 })).toBe("refused");
});

test.each([
  ["1.17", Old, z3, "refused"],
  ["1.32", Current, z4, "n"],
  ["2", Second, z4, "n"],
])("%s answers a good call to a strict object in `registerTool` as expected", async (_, Server, z, good) => {
  const register = (one) => one.registerTool("t", { inputSchema: z.object({ n: z.number() }).strict() }, echo);
  expect(await keysSeen(serverOf(Server, register), { n: 1 })).toBe(good);
  expect(await keysSeen(serverOf(Server, register), { n: 1, extra: 1 })).toBe("refused");
});
