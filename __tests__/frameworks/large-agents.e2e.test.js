import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";
import { createApp } from "./function-calling/support.js";

const statuses = ({ tools }) => tools.map(({ name, file, status }) => `${name} ${file} ${status}`).sort();
const messages = ({ findings }, rule) => findings.filter((one) => one.rule === rule).map(({ message }) => message);

const WRITTEN = `export const tools = [{
  type: "function",
  function: {
    name: "read_note",
    description: "Reads a note.",
    parameters: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
  },
}];`;

const agent = (convert, rest = "") => `import OpenAI from "openai";
import { strictify } from "schema-kit";
import { tools } from "./tools.js";
const client = new OpenAI();
const offered = tools.map((tool) => ({ ...tool, function: { ...tool.function, parameters: ${convert} } }));
export async function run(messages) {
  const { message } = (await client.chat.completions.create({ model: "m", messages, tools: offered })).choices[0];
  ${rest}
}`;

const LOOP = `for (const call of message.tool_calls) {
    const args = JSON.parse(call.function.arguments);
    if (call.function.name === "read_note") {
      messages.push({ role: "tool", tool_call_id: call.id, content: await client.notes.get(args.title) });
    }
  }`;

test("a tool whose converted schema is not worked out goes by the written one, and its fix says so", async () => {
  const app = createApp({
    "tools.js": WRITTEN,
    "agent.js": agent("strictify(JSON.stringify(tool.function.parameters))", LOOP),
  });
  const before = await app.check();
  expect(statuses(before)).toEqual(["read_note tools.js unenforced"]);
  expect(messages(before, "unresolved-tool")).toEqual([]);
  const { review } = await app.fix();
  expect(review.map(({ message }) => message)).toContainEqual(expect.stringContaining("the schema as written"));
  expect(statuses(await app.check())).toEqual(["read_note tools.js enforced"]);
});

test("a tool with no handler in sight is listed once, however many libraries it is converted for", async () => {
  const report = await createApp({
    "tools.js": WRITTEN,
    "agent.js": agent("{ ...tool.function.parameters, additionalProperties: false }"),
    "adapter.js": `import { generateText, jsonSchema, tool } from "ai";
import { tools } from "./tools.js";
const set = {};
for (const { function: one } of tools) set[one.name] = tool({ inputSchema: jsonSchema(one.parameters) });
export const ask = (model) => generateText({ model, tools: set });`,
  }).check();
  expect(statuses(report)).toEqual(["read_note tools.js unresolved"]);
  expect(report.findings.filter(({ tool, rule }) => tool && rule === "unresolved-tool")).toHaveLength(1);
});

test("code that rewrites a conversation for another provider is no handler", async () => {
  const report = await createApp({
    "tools.js": `export const tools = [{ name: "read_note", input_schema: { type: "object", properties: {} } }];`,
    "history.js": `export function convert(parts) {
  const turns = [];
  for (const part of parts) {
    if (part.type === "tool_use") {
      const call = { id: part.id, type: "function", function: { name: part.name, arguments: JSON.stringify(part.input) } };
      if (part.name === "read_note") call.cached = true;
      turns.push({ role: "assistant", tool_calls: [call] });
      turns.push({ role: "tool", tool_call_id: part.id, content: "" });
    }
  }
  return turns;
}`,
  }).check();
  expect(statuses(report)).toEqual(["read_note tools.js unresolved"]);
});

test("an optional call of a method that is not there leaves the schema after it readable", async () => {
  const report = await createApp({
    "agent.js": `import { generateText } from "ai";
import { z } from "zod";
const Count = z.object({ count: z.number() }).strict();
const definitions = [
  { name: "plain", inputSchema: Count },
  { name: "made", inputSchema: Count, schemaFor: () => z.object({ size: z.number() }) },
];
export function ask(model) {
  const tools = {};
  for (const one of definitions) tools[one.name] = { inputSchema: one.schemaFor?.(model) ?? one.inputSchema };
  return generateText({ model, tools });
}`,
  }).check();
  expect(report.findings.map(({ rule, tool }) => `${rule} ${tool}`)).toEqual(["open-object made"]);
});

test("a function that makes AI SDK tools of what it is given is one finding, and no tool", async () => {
  const report = await createApp({
    "agent.js": `import { jsonSchema, tool } from "ai";
import { z } from "zod";
export function fromRow(row) {
  const made = tool({ description: row.text, inputSchema: jsonSchema(row.schema), execute: row.run });
  return made;
}
export const chart = tool({ inputSchema: z.object({ size: z.number() }).strict(), execute: async () => "Drawn" });
export const sum = tool({ inputSchema: z.object({ a: z.number(), b: z.number() }).strict(), execute: ({ a }) => a });`,
  }).check();
  expect(statuses(report)).toEqual(["chart agent.js enforced", "sum agent.js enforced"]);
  // The page draws `chart` from its arguments.
  expect(report.findings.map(({ rule, tool, line }) => `${rule} ${tool} ${line}`)).toEqual([
    "unresolved-tool null 4",
    "unused-parameter sum 8",
  ]);
});

const server = (code) =>
  createProject({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
const server = new McpServer({ name: "notes", version: "1" });
const run = async (args) => ({ content: [{ type: "text", text: JSON.stringify(args) }] });
${code}`,
  });

test("a schema is read through a cache whose key a setting picks", async () => {
  const { root } = server(`const cache = new Map();
const key = process.env.SHORT ? "short" : "long";
let schema = cache.get(key);
if (!schema) cache.set(key, (schema = z.object({ size: z.number() }).strict()));
server.registerTool("count", { inputSchema: schema }, run);`);
  expect(await check({ cwd: root })).toMatchObject({ tools: [{ name: "count", strict: true }], findings: [] });
});

test("the names that a setting picks between are not one name with a bar in it", async () => {
  const { root } = server(`server.registerTool(process.env.OLD ? "find" : "search", {}, run);
server.registerTool("get|put", {}, run);`);
  const { findings } = await check({ cwd: root });
  expect(findings.filter(({ rule }) => rule === "unportable-schema").map(({ tool }) => tool)).toEqual(["get|put"]);
});

test("two agents' tools of one name each have their own Zod closed", async () => {
  const agentWith = (key) => `import { generateText, tool } from "ai";
import { z } from "zod";
const report = tool({ inputSchema: z.object({ ${key}: z.object({ line: z.number() }) }), execute: (all) => all });
export const ask = (model) => generateText({ model, tools: { report } });`;
  const app = createApp({ "one.js": agentWith("found"), "two.js": agentWith("missed") });
  expect((await app.fix()).findings).toEqual([]);
  for (const file of ["one.js", "two.js"]) expect(app.read(file).match(/\.strict\(\)/g)).toHaveLength(2);
});
