import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { createApp } from "../frameworks/function-calling/support.js";
import {
  checked,
  expectAnswers,
  expectRefuses,
  fixed,
  serverWith,
  V2,
} from "../frameworks/mcp-registration/support.js";
import { BIN, createProject } from "../support/project.js";

const unresolved = ({ findings }) => findings.filter(({ rule }) => rule === "unresolved-tool");
const statuses = ({ tools }) => tools.map(({ name, status }) => `${name} ${status}`);
const run = ({ root }, ...args) =>
  spawnSync(process.execPath, [BIN, "check", ...args], { cwd: root, encoding: "utf8" });

const definition = (name) =>
  `{ type: "function", name: "${name}", description: "Does it.", parameters: { type: "object", properties: { theme: { type: "string" } } } }`;
const TOOLS = `export const tools = [\n${["paint", "erase", "fill"].map(definition).join(",\n")}\n];\n`;

describe("one cause", () => {
  const QUEUED = `import { queue } from "jobs";
export function take(item) {
  if (item.type === "function_call") queue.add(item);
}`;

  test("is a finding of each tool and one row of the text, and claims no more than was shown", async () => {
    const app = createApp({ "tools.js": TOOLS, "agent.js": QUEUED });
    const report = await app.check();
    expect(statuses(report)).toEqual(["paint unresolved", "erase unresolved", "fill unresolved"]);
    expect(unresolved(report)).toMatchObject(["paint", "erase", "fill"].map((tool) => ({ severity: "medium", tool })));
    const { status, stdout } = run(app);
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining("paint, erase and 1 more: Calls could not be followed"),
    ]);
  });

  test("stays a finding for the tools that no comment covers", async () => {
    const tools = TOOLS.replace("[\n", "[\n// toolstrict-ignore unresolved-tool: the queue checks it\n");
    const report = await createApp({ "tools.js": tools, "agent.js": QUEUED }).check();
    expect(unresolved(report)).toMatchObject([{ tool: "erase" }, { tool: "fill" }]);
  });
});

test.each([
  ["a prop", "const { name, arguments: text } = toolCall;"],
  ["a callback", "const { name } = toolCall.function;\n  const text = toolCall.function.arguments;"],
])("a handler that gets its call as %s is found in a file of its own", async (_, parts) => {
  const report = await createApp({
    "tools.js": `export const tools = [${definition("paint")}, { type: "function", name: "clear", parameters: {} }];`,
    "scene.js": `import { canvas } from "studio";
export function show({ toolCall }) {
  ${parts}
  const args = JSON.parse(text);
  if (name === "paint") canvas.paint(args.theme);
  if (name === "clear") canvas.clear();
}`,
  }).check();
  expect(statuses(report)).toEqual(["paint unenforced", "clear unenforced"]);
});

test("an empty stand-in for a tool is not taken for the tool that a branch runs", async () => {
  const report = await createApp({
    "tools.js": TOOLS,
    "scene.js": `import { canvas } from "studio";
export const forPrompt = { type: "function", name: "erase", parameters: { type: "object", properties: {} } };
export function show(call) {
  const args = JSON.parse(call.function.arguments);
  if (call.function.name === "paint") canvas.paint(args.theme);
  if (call.function.name === "erase") canvas.next();
}`,
  }).check();
  expect(new Set(statuses(report))).toEqual(new Set(["paint unenforced", "erase unresolved", "fill unresolved"]));
});

test("a definition in React's state is as it was written", async () => {
  const report = await createApp({
    "tools.js": `import { useState } from "react";\nconst [, setTools] = useState();\nsetTools([${definition("paint")}]);
export function run(call) {
  if (call.function.name === "paint") paint(JSON.parse(call.function.arguments).theme);
}`,
  }).check();
  expect([statuses(report), unresolved(report)]).toEqual([["paint unenforced"], []]);
});

test("a switch over the types of events is a loop", async () => {
  const report = await createApp({
    "tools.js": TOOLS,
    "voice.js": `import { canvas, socket } from "studio";
function act({ toolName, text }) {
  const args = JSON.parse(text);
  if (["paint", "erase", "fill"].includes(toolName)) socket.send({ call_id: 1, output: canvas[toolName](args.theme) });
}
socket.on("event", (event) => {
  switch (event.type) {
    case "response.function_call_arguments.done":
      act({ toolName: event.name, text: event.arguments });
  }
});`,
  }).check();
  expect(statuses(report)).toEqual(["paint unenforced", "erase unenforced", "fill unenforced"]);
});

const lowLevel = (tool) =>
  createProject({
    "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import * as kit from "kit";
const server = new Server({ name: "app", version: "1" });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [${tool}] }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => kit.run(params.arguments));`,
  });

test.each([
  ["kit.schemas.note", "it comes from `kit`, whose source is not in sight"],
  ["JSON.parse(process.env.SCHEMA).note", "could not be worked out"],
  ["process.config", "is only known at run time"],
])("the cause of an unknown schema is what was seen: %s", async (schema, cause) => {
  const report = await checked(lowLevel(`{ name: "note", inputSchema: ${schema} }`));
  expect(unresolved(report)).toMatchObject([{ tool: "note", message: expect.stringContaining(cause) }]);
});

test("a baseline holds, however the cause is worded", () => {
  const project = lowLevel("...kit.tools");
  const entry = { file: "server.js", rule: "unresolved-tool", count: 1 };
  const message = "Some tools are unknown: `kit.tools` is only known at run time.";
  expect(run(project).status).toBe(1);
  project.write("known.json", JSON.stringify({ version: 1, findings: [{ ...entry, message }] }));
  expect(run(project, "--baseline", "known.json").status).toBe(0);
});

test("a name shows the ends of a chain of calls", async () => {
  const name = '`${kit.cli().option("a").option("b").parse().prefix}_note`';
  const { tools } = await checked(lowLevel(`{ name: ${name}, inputSchema: { type: "object" } }`));
  expect(tools).toMatchObject([{ name: "${kit.cli()….prefix}_note" }]);
});

test("a name that may be a listed one is not called unlisted", async () => {
  const project = lowLevel("...table.values()");
  const table = `const table = new Map();
for (const row of kit.rows()) table.set(row.id, { name: row.id, inputSchema: { type: "object" }, url: row.url });
function call({ name, arguments: args }) {
  const tool = table.get(name);
  if (!tool) throw new Error("No such tool");
  return fetch(tool.url, { body: args.text });
}`;
  project.write(
    "server.js",
    `${project.read("server.js").replace("kit.run(params.arguments)", "call(params)")}\n${table}`,
  );
  const { findings, exitCode } = await checked(project);
  expect([exitCode, findings.filter(({ rule }) => rule === "unlisted-tool")]).toEqual([1, []]);
});

test("a Zod union is there, so its fallback is not read", async () => {
  const union = "z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]) || z.object({})";
  const report = await checked(lowLevel(`{ name: "note", inputSchema: z.toJSONSchema(${union}) }`));
  expect(unresolved(report)).toEqual([]);
});

describe("what is no tool", () => {
  const parser = (more) =>
    createApp({ "parse.js": `export const read = (row) => ({ name: row.name, input_schema: row.schema${more} });` });

  test("a record that the API would refuse", async () => {
    expect((await parser(", read_only: row.safe").check()).findings).toEqual([]);
    expect(unresolved(await parser("").check())).toHaveLength(1);
  });

  test("the variable in a function that makes tools of rows", async () => {
    const report = await createApp({
      "adapt.js": `import { jsonSchema, tool } from "ai";
export function adapt(row) {
  const made = tool({ description: row.text, inputSchema: jsonSchema({ ...row.schema, type: "object" }), execute: row.run });
  return made;
}`,
    }).check();
    expect(report.tools).toEqual([]);
    expect(unresolved(report)).toMatchObject([{ tool: null, line: 3 }]);
  });
});

describe("Zod that is enforced as JSON Schema", () => {
  const converted = (zod, options) =>
    serverWith(
      `import { fromJsonSchema } from "@modelcontextprotocol/server";
server.registerTool("note", { inputSchema: fromJsonSchema(z.toJSONSchema(${zod}, ${options})) }, (args) => say(args.text));`,
      V2,
    );
  const NOTE = "z.object({ text: z.string().max(9) })";

  test("is read and closed", async () => {
    const project = converted(NOTE, '{ io: "input" }');
    expect((await checked(project)).findings).toMatchObject([{ rule: "open-object" }]);
    expect((await fixed(project)).tools).toMatchObject([{ status: "enforced", strict: true }]);
    const server = await project.start("server.js");
    await expectAnswers(server, "note", { text: "hi" }, '"hi"');
    await expectRefuses(server, "note", { text: "hi", other: 1 }, "additional");
  });

  test("is closed already where the conversion closes it", async () => {
    const project = converted(NOTE, "{}");
    expect((await checked(project)).findings).toEqual([]);
    await expectRefuses(await project.start("server.js"), "note", { text: "hi", other: 1 }, "additional");
  });

  test("loses its refinements", async () => {
    const report = await checked(converted(`${NOTE}.refine(({ text }) => text !== "")`, "{}"));
    expect(unresolved(report)).toMatchObject([{ message: expect.stringContaining("never runs") }]);
  });
});

test.each([
  [
    "through a proxy",
    `const gate = (inner) => new Proxy(inner, {
  get(target, key) {
    if (key !== "registerTool") return Reflect.get(target, key);
    return (name, ...rest) => (process.env.OFF === name ? undefined : target.registerTool(name, ...rest));
  },
});
gate(server).registerTool("note", { inputSchema: z.strictObject({ n: z.number() }) }, say);`,
  ],
  [
    "with something after its handler",
    `server.tool("note", { n: z.number() }, say, process.env.HINTS ? { title: "Note" } : undefined);`,
  ],
  [
    "with a default taken off",
    `server.registerTool("note", { inputSchema: z.strictObject({ n: z.number().default(1).removeDefault() }) }, say);`,
  ],
])("a tool is read that is registered %s", async (_, code) => {
  const report = await checked(serverWith(code));
  expect([statuses(report), unresolved(report)]).toEqual([["note enforced"], []]);
});

test("a call handler on an McpServer is said to replace the SDK's", async () => {
  const report = await checked(
    serverWith(`server.registerTool("note", { inputSchema: z.strictObject({}) }, say);
server.server.setRequestHandler("tools/call", ({ params }) => say(params));`),
  );
  expect(statuses(report)).toEqual(["note unresolved"]);
  expect(unresolved(report).at(-1).message).toContain("takes the place of McpServer's");
});

test("a server that a service container hands back is the package's own", async () => {
  const project = createProject({
    "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { service } from "container";
import { z } from "zod";
class Notes extends service("notes", () => {
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("note", { inputSchema: z.strictObject({}) }, () => ({ content: [] }));
  return { open: () => server };
}) {}
await Notes.open().connect(new StdioServerTransport());`,
  });
  const { servers, findings } = await checked(project);
  expect([servers.map(({ line }) => line), findings]).toEqual([[6], []]);
});
