import { toJsonSchemaCompat } from "@modelcontextprotocol/sdk/server/zod-json-schema-compat.js";
import { expect, test } from "vitest";
import { z as z3 } from "zod-3.25";
import { z as oldZ4 } from "zod-3.25/v4";
import { z } from "zod";
import { findingsOf, projectOf } from "./schema-support.js";

const RULE = "unportable-schema";
const text = (pattern) => ({ properties: { a: { type: "string", pattern } } });
const messages = (findings) => findings.map(({ message }) => message);

test.each([
  [{ properties: { a: { type: "array", items: { type: "array" } } } }, /`a\[\]` has no `items`.*OpenAI/],
  [text("^(?!-)[a-z-]+$"), /lookaround.*OpenAI/],
  [text("^\\p{L}+$"), /\\p.*OpenAI/],
  [text("^https\\:"), /`u` flag.*LangChain/],
  [{ oneOf: [{ required: ["a"] }, { required: ["b"] }] }, /`oneOf`.*Anthropic/],
  [{ anyOf: [{ required: ["a"] }, { required: ["b"] }] }, /`anyOf`.*Anthropic/],
  [{ properties: { $top: { type: "number" } } }, /`\$top`.*Anthropic/],
  [{ properties: { a: { type: "array", items: [{ type: "number" }] } } }, /list for `items`.*Anthropic/],
])("reports %j, and names the client", async (schema, message) => {
  expect(messages(await findingsOf(RULE, { schema }))).toEqual([expect.stringMatching(message)]);
});

test("is quiet on what only looks like those", async () => {
  const properties = {
    list: { type: "array", items: {} },
    marks: { type: "string", pattern: String.raw`^[(?!]\(?!\\p{2}\d$` },
    "a.b": { type: "object", properties: { $inner: { anyOf: [{ type: "string" }, { type: "number", maximum: 9 }] } } },
  };
  expect(await findingsOf(RULE, { schema: { properties, additionalProperties: false } })).toEqual([]);
});

test("reports a name with a dot", async () => {
  expect(messages(await findingsOf(RULE, { name: "notes.list", schema: {} }))).toEqual([
    expect.stringContaining("Claude Desktop"),
  ]);
});

const SHAPE = `{
  any: z.array(z.any()),
  unknown: z.array(z.unknown()),
  mail: z.string().email(),
  shown: z.string().regex(/^(?!-)/).optional(),
  hidden: z.string().refine((value) => /^(?!-)/.test(value)),
}`;

test.each([
  ["zod-3.25", "zod", z3, ["any", "shown"]],
  ["zod-3.25", "zod/v4", oldZ4, ["mail", "shown"]],
  ["zod", "zod", z, ["shown"]],
])("on %s as %s, it reports what the SDK really advertises", async (zod, specifier, library, fields) => {
  const server = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "${specifier}";
new McpServer({ name: "s", version: "1" }).tool("act", ${SHAPE}, async () => ({ content: [] }));`;
  const dependencies = { "@modelcontextprotocol/sdk": "@modelcontextprotocol/sdk", zod };
  const findings = await projectOf({ "server.js": server }, { dependencies }).findings(RULE);
  expect(findings.map(({ field }) => field)).toEqual(fields);

  const { properties } = toJsonSchemaCompat(library.object(new Function("z", `return ${SHAPE}`)(library)));
  const isRefused = ({ type, items, pattern }) => (type === "array" && !items) || pattern?.includes("(?!");
  expect(Object.keys(properties).filter((key) => isRefused(properties[key]))).toEqual(fields);
});

test("holds a provider's tool to that provider's limits alone", async () => {
  const schema = `{ type: "object", properties: { rows: { type: "array" }, size: { type: "integer", maximum: 9 } }, additionalProperties: false }`;
  const findings = await projectOf({
    "a.js": `export const tools = [{ type: "function", function: { name: "for_openai", parameters: ${schema} } }];`,
    "b.js": `export const tools = [{ name: "plain", input_schema: ${schema} }, { name: "strict", strict: true, input_schema: ${schema} }];`,
    "c.js": `export const tools = [{ functionDeclarations: [{ name: "for.gemini", parameters: ${schema} }] }];`,
  }).findings(RULE);
  expect(findings.map(({ tool, field }) => [tool, field])).toEqual([
    ["for_openai", "rows"],
    ["strict", "size"],
    ["for.gemini", undefined],
  ]);
});

test("a schema that a condition picks is no union", async () => {
  const findings = await projectOf({
    "app.js": `import { jsonSchema, tool } from "ai";
import { z } from "zod";
const [a, b] = [z.object({ a: z.string() }), z.object({ b: z.string() })];
const json = (key) => ({ type: "object", properties: { [key]: { type: "string" } } });
export const picked = tool({ inputSchema: process.env.A ? a : b, execute() {} });
export const pickedJson = tool({ inputSchema: jsonSchema(process.env.A ? json("a") : json("b")), execute() {} });
export const joined = tool({ inputSchema: z.union([a, b]), execute() {} });`,
  }).findings(RULE);
  expect(findings.map(({ tool }) => tool)).toEqual(["joined"]);
});
