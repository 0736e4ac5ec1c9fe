// Tools that are all in the source, and so must not be reported as unknown.
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { createProject } from "../support/project.js";
import { HEAD, statuses } from "./mcp-dispatcher/support.js";

async function reportOf(files, dependencies) {
  const report = await check({ cwd: createProject(files, dependencies && { manifest: { dependencies } }).root });
  const shown = report.findings.filter(({ severity }) => severity !== "low");
  const of = (rule) => shown.filter((one) => one.rule === rule).map(({ message }) => message);
  return { statuses: statuses(report), unresolved: of("unresolved-tool"), of, all: report.findings };
}

const MCP = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { shelf } from "library-kit";
import { z } from "zod";
const server = new McpServer({ name: "desk", version: "1" });
`;
const ISBN = `{ type: "object", properties: { isbn: { type: "string" } }, required: ["isbn"] }`;

describe("groups of tools that a setting picks from a table", () => {
  const server = (head, more = "") => ({
    "server.js": `${MCP}${head} groups = { loans: [{ name: "lend", shape: { isbn: z.string() } }] };
${more}
for (const key of shelf.settings.groups)
  for (const tool of groups[key] ?? []) server.registerTool(tool.name, { inputSchema: tool.shape }, shelf.take);`,
  });

  test("are those of the table", async () => {
    expect(await reportOf(server("export const"))).toMatchObject({ statuses: { lend: "enforced" }, unresolved: [] });
  });

  test.each([
    ["export const", "export const extend = (more) => Object.assign(groups, more);"],
    ["const", "export const add = (key, tools) => { groups[key] = tools; };"],
  ])("may be others where code can add to it: %s %s", async (head, more) => {
    expect((await reportOf(server(head, more))).unresolved).not.toEqual([]);
  });
});

test("tools that are loaded from a folder on first use are followed", async () => {
  const report = await reportOf({
    "tools/lend.js": `import { z } from "zod";
export const definition = { name: "lend", inputSchema: ${ISBN} };
export const run = (args) => fetch("/loans", { body: z.object({ isbn: z.string() }).parse(args).isbn });`,
    "tools/burn.js": `export const definition = { name: "burn", inputSchema: ${ISBN} };
export const run = (args) => fetch("/fire", { body: args.isbn });`,
    "server.js": `${HEAD}import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
const folder = fileURLToPath(new URL("./tools", import.meta.url));
const all = new Map();
let isLoaded = false;
async function load() {
  if (isLoaded) return;
  for (const file of readdirSync(folder)) {
    const tool = await import(folder + "/" + file);
    all.set(tool.definition.name, tool);
  }
  isLoaded = true;
}
server.setRequestHandler(ListToolsRequestSchema, async () => {
  await load();
  return { tools: [...all.values()].map(({ definition }) => definition) };
});
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  await load();
  return all.get(params.name).run(params.arguments);
});`,
  });
  expect(report).toMatchObject({ statuses: { lend: "enforced", burn: "unenforced" }, unresolved: [] });
});

describe("a registered tool whose server has both handlers replaced", () => {
  const server = (body, target = "server") => ({
    "server.js": `${MCP}const Lend = z.object({ isbn: z.string() });
const other = new McpServer({ name: "other", version: "1" });
server.registerTool("lend", { inputSchema: Lend }, async () => ({ content: [] }));
${target}.server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "lend", inputSchema: ${ISBN} }] }));
${target}.server.setRequestHandler(CallToolRequestSchema, ({ params }) => shelf.take(${body}.isbn));
await server.connect(shelf.transport);`,
  });

  test.each([
    ["Lend.parse(params.arguments)", "enforced"],
    ["params.arguments", "unenforced"],
  ])("goes by the replacement: %s", async (body, lend) => {
    expect(await reportOf(server(body))).toMatchObject({ statuses: { lend }, unresolved: [] });
  });

  test("is kept where the handlers are another server's", async () => {
    expect((await reportOf(server("Lend.parse(params.arguments)", "other"))).unresolved).not.toEqual([]);
  });
});

test("a field that the SDK can complete is read", async () => {
  const report = await reportOf({
    "server.js": `import { completable } from "@modelcontextprotocol/sdk/server/completable.js";
${MCP}server.registerTool("lend", { inputSchema: { book_id: completable(z.string(), () => []).clone() } }, shelf.take);`,
  });
  expect(report.unresolved).toEqual([]);
  expect(report.of("loose-id")).toHaveLength(1);
});

test("a module that is not there is named", async () => {
  const { unresolved } = await reportOf({
    "server.js": `${HEAD}import { all } from "./generated/all.js";
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: all.map((one) => one.definition) }));
server.setRequestHandler(CallToolRequestSchema, () => say(""));`,
  });
  expect(unresolved).toEqual([expect.stringContaining("`./generated/all.js`, which is not there")]);
});

describe("an agent whose model is injected", () => {
  const model = {
    "model.js": `import { api } from "model-kit";
export const ask = (tools) =>
  api.ask({ tools: tools.map((one) => ({ type: "function", function: { name: one.name, parameters: one.parameters } })) });`,
  };

  test("has the tools that a function runs by name", async () => {
    const report = await reportOf({
      ...model,
      "list.js": `export const tools = [{ name: "lend", description: "Lends.", parameters: ${ISBN} }];`,
      "turn.js": `import { shelf } from "library-kit";
import { tools } from "./list.js";
export const turn = (model) => model.ask(tools);
export function execute(toolName, argumentsInput) { if (toolName === "lend") return shelf.take(argumentsInput.isbn); }`,
    });
    expect(report).toMatchObject({ statuses: { lend: "unenforced" }, unresolved: [] });
  });

  const asClass = (more) => ({
    ...model,
    "lend.js": `import { shelf } from "library-kit";
import { z } from "zod";
export class Lend {
  name = "lend";
  description = "Lends.";
  parameters = z.object({ isbn: z.string() });
  run(args) { return shelf.take(this.parameters.parse(args).isbn); }
}
${more}`,
  });

  test("has those that are written as classes", async () => {
    const router = `const all = new Map([["lend", new Lend()]]);
export const dispatch = (toolName, args) => all.get(toolName)?.run(args);`;
    expect(await reportOf(asClass(router))).toMatchObject({ statuses: { lend: "enforced" }, unresolved: [] });
  });

  test("has one finding for those that nothing runs", async () => {
    expect((await reportOf(asClass("export const all = [new Lend()];"))).unresolved).toEqual([
      expect.stringContaining("`lend`"),
    ]);
  });
});

test.each([
  ["client.callTool({ name: listed.name, arguments: args })", []],
  ["shelf.take(args.isbn)", ["The name is made at run time."]],
  [
    "({ callTool: (name, { isbn }) => shelf.take(isbn) }).callTool(listed.name, args)",
    ["The name is made at run time."],
  ],
])("a registry's tool of an unknown name that runs `%s`", async (body, unresolved) => {
  const report = await reportOf({
    "agent.js": `import { client, shelf } from "library-kit";
class Registry { all = []; registerTool(tool) { this.all.push(tool); } }
const registry = new Registry();
for (const listed of client.known)
  registry.registerTool({ name: listed.name, inputSchema: ${ISBN}, handler: (args) => ${body} });`,
  });
  expect(report.unresolved).toEqual(unresolved);
});

test.each([
  ["Lend.parse(args)", { statuses: { lend: "enforced" }, unresolved: [] }],
  ["args", { statuses: { lend: "unresolved" } }],
])("a handler that uses `%s` where the SDK's check is replaced", async (args, expected) => {
  const source = `${MCP}const Lend = z.object({ isbn: z.string() });
server.registerTool("lend", { inputSchema: Lend }, (args) => shelf.take(${args}.isbn));
server.validateToolInput = async (_tool, args) => args;`;
  expect(await reportOf({ "server.js": source })).toMatchObject(expected);
});

describe("a dispatcher", () => {
  const server = (head, body) => ({
    "server.js": `${HEAD}import { shelf } from "library-kit";
const tools = [{ name: "lend", inputSchema: ${ISBN} }];
${head}
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: args } }) => {
  ${body}
  if (name === "lend") return shelf.take(args.isbn);
});`,
  });

  test.each([
    ['if (!check(args).valid) throw new Error("no");', "enforced"],
    ["check(args);", "unenforced"],
  ])("with the SDK's validator, used as `%s`", async (body, lend) => {
    const head = `import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
const check = new AjvJsonSchemaValidator().getValidator(tools[0].inputSchema);`;
    expect(await reportOf(server(head, body))).toMatchObject({ statuses: { lend }, unresolved: [] });
  });

  test("does not dispatch again by measuring both the name and an argument", async () => {
    const head = "const mask = (text) => (text.length === 0 ? 0 : 1);";
    expect((await reportOf(server(head, "shelf.count(mask(name), mask(args.isbn));"))).unresolved).toEqual([]);
  });

  const registry = `class Registry {
  registerTool(tool) { tools.push({ name: tool.name, inputSchema: tool.schema.type ? tool.schema : { type: "object" } }); }
  registerAll(more) { for (const tool of more) this.registerTool(tool); }
}
export const registry = new Registry();`;

  test("has no tool from a method that nothing calls", async () => {
    const { statuses, unresolved } = await reportOf(server(registry, ""));
    expect({ statuses, unresolved }).toEqual({ statuses: { lend: "unenforced" }, unresolved: [] });
  });

  test("may have, where the text shows one that the report lacks", async () => {
    const other = 'export default { name: "renew", description: "Renews.", schema: { type: "object" } };';
    expect((await reportOf({ ...server(registry, ""), "renew.js": other })).unresolved).not.toEqual([]);
  });
});

test.each([
  ["0.11.0", ["The input", "`loan`"]],
  ["0.12.0", ["`loan`"]],
])("mcp-ts-core %s leaves open: %s", async (version, open) => {
  const source = `import { tool, z } from "@cyanheads/mcp-ts-core";
export const lend = tool("lend", { input: z.object({ loan: z.object({ days: z.number() }) }), handler: (input) => input.loan });`;
  const report = await reportOf({ "lend.js": source }, { "@cyanheads/mcp-ts-core": version });
  expect(report).toMatchObject({ statuses: { lend: "enforced" }, unresolved: [] });
  expect(
    report
      .of("open-object")
      .map((message) => message.split(" takes")[0])
      .sort(),
  ).toEqual(open.sort());
});

test.each([
  ['export const all = { lend: { description: "Lends.", parameters: z.object({}), execute: () => 1 } };', 1],
  ['desk.addTool({ name: "lend", description: "Lends.", execute: () => 1 });', 1],
  ['export const tools = { lend: { description: "Lends.", fn: (text) => text } };', 1],
  ['export const command = { name: "lend", description: "Lends.", parameters: ["object"], run: () => 1 };', 0],
])("an agent of an unknown kind with `%s`", async (source, count) => {
  const { unresolved } = await reportOf({ "agent.js": source }, { "voice-agents": "1.0.0" });
  expect(unresolved).toEqual(Array(count).fill(expect.stringContaining("defines `lend`")));
});

describe("a list of tools", () => {
  const LEND = `{ name: "lend", inputSchema: ${ISBN}, run: (args) => shelf.take(args.isbn) }`;
  const handlers = (list, wrap = (code) => code) => `
server.setRequestHandler(ListToolsRequestSchema, () => ${wrap(`({ tools: ${list} })`)});
server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
  ${wrap(`${list}.find(({ name }) => name === params.name).run(params.arguments)`)});`;
  const reportOn = (source) => reportOf({ "server.ts": `${HEAD}import { shelf } from "library-kit";\n${source}` });

  test.each([
    [
      "a container",
      `import { container } from "tsyringe";
class Loans { all = [${LEND}]; }
${handlers("container.resolve(Loans).all")}`,
    ],
    [
      "an injected class",
      `import { Injectable } from "@nestjs/common";
@Injectable() class Loans { all = [${LEND}]; }
@Injectable() export class Desk {
  constructor(private readonly loans: Loans) {}
  onModuleInit() { ${handlers("this.loans.all")} }
}`,
    ],
    [
      "a context",
      `import { AsyncLocalStorage } from "node:async_hooks";
const [storage, all] = [new AsyncLocalStorage(), [${LEND}]];
${handlers("all", (code) => `storage.run({}, () => ${code})`)}`,
    ],
    [
      "a map that a setting picks from",
      `const groups = new Map([["loans", [${LEND}]]]);
const all = shelf.settings.groups.flatMap((key) => groups.get(key) ?? []);
${handlers("all")}`,
    ],
  ])("is read through %s, and serves no other name", async (_, source) => {
    const report = await reportOn(source);
    expect(report).toMatchObject({ statuses: { lend: "unenforced" }, unresolved: [] });
    expect(report.of("unlisted-tool")).toEqual([]);
  });

  test("that is read from a file of the caller's is said to be", async () => {
    const source = `import { readFileSync } from "node:fs";
const all = JSON.parse(readFileSync(process.argv[2], "utf8")).tools;${handlers("all")}`;
    expect((await reportOn(source)).unresolved).toEqual([expect.stringMatching(/from `readFileSync.*at run time/)]);
  });
});

test("Zod's own definition, given as JSON Schema, is said to be that", async () => {
  const { unresolved } = await reportOf(
    {
      "server.js": `${HEAD}import { z } from "zod";
const tools = [{ name: "lend", inputSchema: z.object({ isbn: z.string() })._def }];
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, () => say(""));`,
    },
    { zod: "4.1.0" },
  );
  expect(unresolved).toContainEqual(expect.stringContaining("Zod's internals"));
});

test("an example's function runs its own tool, and not another file's of that name", async () => {
  const list = `export const tools = [{ type: "function", function: { name: "lend", parameters: ${ISBN} } }];`;
  const report = await reportOf({
    "agent.js": list,
    "example.js": `import { shelf } from "library-kit";
${list}
export function runTool(name, args) { if (name === "lend") return shelf.take(args.isbn); }`,
  });
  expect(report.of("unvalidated-input")).toHaveLength(1);
  expect(report.unresolved).toEqual([expect.stringContaining("could not be followed")]);
});

test.each([
  ["", "enforced"],
  ["container.register(Desk, { useClass: Desk });", "enforced"],
  ["container.register(Desk, { useClass: shelf.OpenDesk });", "unenforced"],
  ["container.bind(Desk).to(shelf.OpenDesk);", "unenforced"],
])("a container gives a class itself only where nothing else is bound to it: %s", async (binding, lend) => {
  const report = await reportOf({
    "server.ts": `${HEAD}import { shelf } from "library-kit";
import { container } from "tsyringe";
import * as zod from "zod";
class Desk { lend(args) { return shelf.take(zod.object({ isbn: zod.string() }).parse(args).isbn); } }
${binding}
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "lend", inputSchema: ${ISBN} }] }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => container.resolve(Desk).lend(params.arguments));`,
  });
  expect(report.statuses).toEqual({ lend });
});

test("a list that gives a schema under Anthropic's key still says what the tool takes", async () => {
  const report = await reportOf({
    "server.js": `${HEAD}server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "lend", input_schema: ${ISBN} }] }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => fetch("/loans", { body: params.arguments.isbn }));`,
  });
  expect(report.of("unvalidated-input")).toEqual([expect.stringMatching(/^The arguments reach the handler/)]);
  expect(report.all.map(({ rule }) => rule)).not.toContain("undeclared-parameter");
});

test("loops that only have a cap on their rounds do not use up the search", async () => {
  const report = await reportOf({
    "route.js": `const OWN = [{ name: "lend", inputSchema: ${ISBN} }];
async function ask(account, cursor) {
  const response = await fetch("/tools", { method: "POST", headers: { account }, body: JSON.stringify({ cursor }) });
  return (await response.json()).result;
}
async function pagesOf(account) {
  const all = [];
  let cursor;
  for (let page = 0; page < 100; page++) {
    const answer = await ask(account, cursor);
    all.push(...answer.tools);
    if (!answer.next) break;
    cursor = answer.next;
  }
  return all;
}
function accountsOf(token) {
  for (let user = 1; user <= 100; user++)
    if (process.env["TOKEN_" + user] === token) return process.env["ACCOUNTS_" + user].split(",").map((id) => ({ id }));
}
async function list(token) {
  const own = OWN.map(({ name, inputSchema }) => ({ name, inputSchema }));
  await Promise.all(accountsOf(token).map((account) => pagesOf(account)));
  return own;
}
export async function POST(request) {
  const message = await request.json();
  switch (message.method) {
    case "tools/list": return Response.json({ result: { tools: await list(request.token) } });
    case "tools/call": return fetch("/loans", { body: message.params.arguments.isbn });
  }
}`,
  });
  expect(report).toMatchObject({ statuses: { lend: "unenforced" }, unresolved: [] });
});

test.each([
  ["its own operations", "tool.operations[args.action]", []],
  ["the tools", "all.get(args.action).operations.get", [expect.stringContaining("dispatches again")]],
])("a test of an entry that an argument picks among %s", async (_title, picked, unresolved) => {
  const report = await reportOf({
    "server.js": `${HEAD}const all = new Map([["notes", { operations: { get: { isOpen: true }, drop: { isOpen: false } } }]]);
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "notes", inputSchema: { type: "object", properties: { action: { type: "string" } } } }],
}));
const send = (operation) => fetch("/notes", { headers: operation.isOpen !== false ? {} : { key: "k" } });
server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }) => {
  const tool = all.get(name);
  await send(tool.operations.get);
  return send(${picked});
});`,
  });
  expect(report.unresolved).toEqual(unresolved);
});

test("a plugin's tools that a wrapper hands on to OpenClaw are not called unchecked", async () => {
  const files = {
    "plugin.js": `const gated = (host) => ({ registerTool(tool) { if (tool.name !== process.env.HIDE) host.registerTool(tool); } });
export default {
  register(host) {
    gated(host).registerTool({ name: "lend", description: "Lends", parameters: ${ISBN}, execute: (_id, { isbn }) => fetch(isbn) });
  },
};`,
  };
  const report = await reportOf(files, { openclaw: "^2026.3.23" });
  expect(report).toMatchObject({ statuses: { lend: "unresolved" }, unresolved: [expect.stringContaining("OpenClaw")] });
});

test("a field of Joi that is taken from another schema is read", async () => {
  const report = await reportOf({
    "server.js": `${HEAD}import Joi from "joi";
const Book = Joi.object({ isbn: Joi.string().allow("").required(), title: Joi.string() });
const Loan = Joi.object({ isbn: Book.extract("isbn") }).required();
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: "lend", inputSchema: ${ISBN} }] }));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => fetch("/loans", { body: Joi.attempt(params.arguments, Loan).isbn }));`,
  });
  expect(report).toMatchObject({ statuses: { lend: "enforced" }, unresolved: [] });
});

test("a loop with a cap is run in full where it makes tools", async () => {
  const report = await reportOf({
    "server.js": `${MCP}for (let index = 1; index <= 10; index++) {
  if (!process.env["SHELF_" + index]) break;
  server.registerTool("lend_" + index, { inputSchema: { isbn: z.string() } }, shelf.take);
}`,
  });
  expect(Object.keys(report.statuses)).toHaveLength(10);
});
