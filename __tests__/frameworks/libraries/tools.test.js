import { rmSync } from "node:fs";
import { join } from "node:path";
import { toStrictJsonSchema } from "openai/lib/transform";
import { describe, expect, test } from "vitest";
import { createProject, CURRENT } from "../../support/project.js";
import { check } from "../../../src/index.js";
import { startModel } from "../function-calling/mock.js";
import { createApp } from "../function-calling/support.js";

const SCHEMA = `{ type: "object", properties: { city: { type: "string" } }, required: ["city"] }`;
const statuses = ({ tools }) => tools.map(({ name, framework, status }) => `${name} ${framework} ${status}`).sort();
const load = (app, file = "agent.js") => import(join(app.root, file));

describe("zodFunction", () => {
  const TOOLS = `import { zodFunction } from "openai/helpers/zod";
import { z } from "zod";
export const Weather = z.object({ city: z.string() }).strict();
export const tools = [zodFunction({ name: "weather", parameters: Weather })];`;
  const agent = (method, args) => `import OpenAI from "openai";
import { tools, Weather } from "./tools.js";
export async function run(baseURL) {
  const { completions } = new OpenAI({ baseURL, apiKey: "test" }).chat;
  const messages = [];
  const { message } = (await completions.${method}({ model: "m", messages, tools })).choices[0];
  for (const call of message.tool_calls) {
    const args = ${args};
    messages.push({ role: "tool", tool_call_id: call.id, content: "in " + args.city });
  }
  await completions.create({ model: "m", messages });
}`;

  test.each([
    ["zodFunction", "create", "JSON.parse(call.function.arguments)", "low"],
    ["zodFunction", "parse", "call.function.parsed_arguments", "low"],
    ["zodRealtimeFunction", "create", "JSON.parse(call.function.arguments)", "medium"],
  ])("an open object that %s sends under `%s`, with %s, is %s", async (helper, method, args, severity) => {
    const tools = TOOLS.replace(".strict()", "").replaceAll("zodFunction", helper);
    const { findings } = await createApp({ "tools.js": tools, "agent.js": agent(method, args) }).check();
    expect(findings.filter(({ rule }) => rule === "open-object")).toMatchObject([{ severity }]);
  });

  test.each([
    ["create", "JSON.parse(call.function.arguments)", "unenforced"],
    ["create", "Weather.parse(JSON.parse(call.function.arguments))", "enforced"],
    ["parse", "call.function.parsed_arguments", "enforced"],
  ])("under `%s`, with %s, is %s, as a bad call shows", async (method, args, status) => {
    const app = createApp({ "tools.js": TOOLS, "agent.js": agent(method, args) });
    expect(statuses(await app.check())).toEqual([`weather openai ${status}`]);
    const outcome = (await startModel("chat"))((await load(app)).run, "weather", '{"city":7}');
    if (status === "enforced") await expect(outcome).rejects.toThrow("city");
    else expect((await outcome).result.content).toBe("in 7");
  });

  test("is not enforced while a second request only sends it, or while no request is in sight", async () => {
    const other = `import { tools } from "./tools.js";
const ask = (offered) => client.chat.completions.create({ tools: offered });
ask(tools);
ask([]);`;
    const files = {
      "tools.js": TOOLS,
      "agent.js": agent("parse", "call.function.parsed_arguments"),
      "other.js": other,
    };
    expect(statuses(await createApp(files).check()).join()).toMatch(/^weather openai un\w+$/);
    expect(statuses(await createApp({ "tools.js": TOOLS }).check())).toEqual(["weather openai unresolved"]);
  });
});

test("LangChain's subclasses are found, and one that replaces `call` is not enforced", async () => {
  const app = createApp({
    "base.ts": `import { StructuredTool, Tool } from "@langchain/core/tools";
export abstract class Base extends StructuredTool {}
export class Echo extends Tool { name = "echo"; async _call(text: string) { return text; } }`,
    "tools.ts": `import { execSync } from "node:child_process";
import { z } from "zod";
import { Base } from "./base.js";
export class Weather extends Base {
  name = "weather";
  schema = z.object({ city: z.string() });
  look(city: string) { return execSync("weather " + city); }
  async _call({ city }: { city: string }) { return this.look(city); }
}
export class Direct extends Weather { name = "direct"; call(args: any) { return this._call(args); } }
export const all = [new Weather(), new Direct()];`,
  });
  const report = await app.check();
  expect(statuses(report)).toEqual([
    "direct langchain unresolved",
    "echo langchain enforced",
    "weather langchain enforced",
  ]);
  expect(report.findings).toContainEqual(expect.objectContaining({ rule: "interpolated-input", tool: "weather" }));
  await app.fix();
  expect(app.read("tools.ts")).toContain("z.object({ city: z.string() }).strict();");
});

test("in version 4 of the AI SDK, with `parameters`, a refusal is returned", async () => {
  const app = createApp({
    "agent.js": `import { jsonSchema, tool } from "ai";
export const weather = tool({ parameters: jsonSchema(${SCHEMA}), execute: async ({ city }) => "in " + city });`,
  });
  rmSync(join(app.root, "node_modules/ai"));
  app.write("node_modules/ai/package.json", '{ "version": "4.3.19", "type": "module" }');
  app.write("node_modules/ai/index.js", "export const tool = (given) => given, jsonSchema = tool;");
  expect(statuses(await app.fix())).toEqual(["weather vercel-ai enforced"]);
  const { weather } = await load(app);
  expect(await weather.execute({ city: "Oslo" })).toBe("in Oslo");
  expect((await weather.execute({ city: 7 })).error).toMatch(/^Invalid arguments for weather[^]*city/);
});

test("a schema for OpenAI's strict mode stays one, and takes the `null` of a field that is left out", async () => {
  const app = createApp({
    "agent.js": `export const tools = [{ type: "function", function: { name: "open", strict: true, parameters: {
  type: "object",
  properties: { noteId: { type: "string" }, folderId: { type: ["string", "null"] } },
  required: ["noteId", "folderId"],
  additionalProperties: false,
} } }];
export const answer = (message) => message.tool_calls.map((call) => {
  const { noteId, folderId } = JSON.parse(call.function.arguments);
  return { role: "tool", tool_call_id: call.id, content: noteId + " in " + folderId };
});`,
  });
  await app.fix();
  const { tools, answer } = await load(app);
  const { parameters } = tools[0].function;
  expect(toStrictJsonSchema(parameters)).toEqual(parameters);
  const send = (args) =>
    answer({ tool_calls: [{ function: { name: "open", arguments: JSON.stringify(args) } }] })[0].content;
  expect(send({ noteId: "a", folderId: null })).toBe("a in null");
  expect(send({ noteId: null, folderId: null })).toMatch(/^Invalid arguments[^]*noteId/);
});

test("a call that Anthropic streams in pieces is checked once it is whole", async () => {
  const app = createApp({
    "agent.js": `import Anthropic from "@anthropic-ai/sdk";
const tools = [{ name: "weather", input_schema: ${SCHEMA} }];
export async function run(baseURL) {
  const client = new Anthropic({ baseURL, apiKey: "test" });
  const results = [];
  let current;
  for await (const event of await client.messages.create({ model: "m", max_tokens: 9, messages: [], tools, stream: true })) {
    if (event.type === "content_block_start" && event.content_block.type === "tool_use") {
      current = { id: event.content_block.id, name: event.content_block.name, json: "" };
    } else if (event.type === "content_block_delta") {
      current.json += event.delta.partial_json;
    } else if (event.type === "content_block_stop" && current) {
      const input = JSON.parse(current.json);
      let content = "unknown";
      if (current.name === "weather") content = "in " + input.city;
      results.push({ type: "tool_result", tool_use_id: current.id, content });
    }
  }
  await client.messages.create({ model: "m", max_tokens: 9, messages: [{ role: "user", content: results }] });
}`,
  });
  expect(statuses(await app.fix())).toEqual(["weather anthropic enforced"]);
  const [play, { run }] = [await startModel("anthropic"), await load(app)];
  expect((await play(run, "weather", '{"city":"Oslo"}')).result.content).toBe("in Oslo");
  expect((await play(run, "weather", '{"city":7}')).result.content).toMatch(/^Invalid arguments[^]*city/);
});

test("a definition that an MCP server serves is not reported again for being offered to a model", async () => {
  const { root } = createProject(
    {
      "server.js": `import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
const definitions = [{ type: "function", function: { name: "weather", parameters: ${SCHEMA} } }];
const tools = definitions.map(({ function: { name, parameters } }) => ({ name, inputSchema: parameters }));
const server = new Server({});
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, (request) => look(request.params.arguments.city));`,
    },
    { dependencies: CURRENT },
  );
  expect(statuses(await check({ cwd: root }))).toEqual(["weather mcp-dispatcher unenforced"]);
});
