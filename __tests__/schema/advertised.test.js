import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { compile, object, ZODS } from "./support/compile.js";

const string = { type: "string" };
const address = object(
  { street: string, city: string, zip: string },
  { required: ["city"], additionalProperties: false },
);

describe.each(ZODS.slice(1))("what the SDK advertises from Zod $version", (target) => {
  async function serve(raw) {
    const server = new McpServer({ name: "test", version: "1" });
    const inputSchema = compile(raw, target, { advertised: true });
    server.registerTool("tool", { inputSchema }, (args) => ({
      content: [{ type: "text", text: JSON.stringify(inputSchema.parse(args)) }],
    }));
    const client = new Client({ name: "test", version: "1" });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([server.connect(far), client.connect(near)]);
    onTestFinished(() => client.close());
    return {
      shown: (await client.listTools()).tools[0].inputSchema,
      call: async (args) => (await client.callTool({ name: "tool", arguments: args })).content[0].text,
    };
  }

  test("keeps descriptions, required, bounds, enums, formats and defaults", async () => {
    const raw = object(
      {
        name: { ...string, minLength: 2, maxLength: 9, description: "Who" },
        mail: { ...string, format: "email", description: "Where" },
        at: { ...string, format: "date-time" },
        limit: { type: "integer", minimum: 1, default: 10, description: "How many" },
        price: { type: "number", multipleOf: 0.01, exclusiveMaximum: 5 },
        view: { ...string, enum: ["a", "b"], default: "a" },
        tags: { type: "array", items: string, minItems: 1 },
        loose: { minLength: 1 },
        home: address,
        work: address,
      },
      { required: ["name", "mail"], additionalProperties: false },
    );
    const { shown, call } = await serve(raw);
    expect(shown).toMatchObject(raw);
    const good = { name: "😀".repeat(9), mail: "a=b@x.com", at: "2025-03-01T10:00:00+02:00" };
    expect(JSON.parse(await call(good))).toEqual(good);
    expect(await call({ ...good, extra: 1 })).toContain("extra");
    expect(await call({ ...good, mail: "x" })).toContain("Expected an email address");
  });

  test("keeps the properties of a root with checks across keys", async () => {
    const raw = object({ phone: string, mail: string });
    const { shown, call } = await serve({ ...raw, oneOf: [{ required: ["phone"] }, { required: ["mail"] }] });
    expect(shown).toMatchObject(raw);
    expect(await call({})).toContain("exactly one of: phone, mail");
    expect(await call({ phone: "1" })).toBe('{"phone":"1"}');
  });

  test.each([
    ["a $ref", { $ref: "#/$defs/a", $defs: { a: address } }],
    ["an allOf", { allOf: [object({ city: string }), object({ zip: string })] }],
    ["a union", { oneOf: [address, object({ box: string }, { required: ["box"], additionalProperties: false })] }],
    ["a schema with no type", { properties: address.properties }],
  ])("keeps the properties of a root that is %s", async (_name, raw) => {
    const { shown, call } = await serve(raw);
    expect(shown.properties).toMatchObject({ city: string, zip: string });
    expect(await call({ city: "x" })).toBe('{"city":"x"}');
    expect(await call({ city: 1 })).toMatch(/invalid.*city/is);
  });
});
